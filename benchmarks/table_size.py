"""What a turn of `desk` costs on a usual table, on 100,000 rows and on 100 columns: python -m benchmarks.table_size"""

import random
import statistics
import time
from itertools import product

from graphtalk import Assistant
from graphtalk.kb import KnowledgeBase, Table

SIZES = {"30 rows, 10 columns": (30, 10), "100,000 rows": (100_000, 10), "100 columns": (30, 100)}
ROUNDS = 30
SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
PARTS = ["handle", "wheel", "zip", "lining", "strap", "pocket", "lock", "shell", "tag", "frame"]
QUALITIES = ["length", "width", "depth", "grade", "batch", "supplier", "finish", "code", "rating"]


def suitcases(rows: int, columns: int) -> Table:
    chance = random.Random(1)
    extra = [f"{part} {quality}".capitalize() for part, quality in product(PARTS, QUALITIES)][: columns - 10]
    names = chance.sample(["".join(parts).title() for parts in product(SYLLABLES, repeat=3)], rows)
    cells = [
        {
            "Name": name,
            "Brand": chance.choice(["Orlo", "Vant", "Kestrel", "Marlin"]),
            "Colour": chance.choice(["Black", "Red", "Blue", "Green", "Silver"]),
            "Material": chance.choice(["Leather", "Canvas", "Aluminium"]),
            "Price": f"£{chance.randint(40, 600)}",
            "Weight": f"{chance.uniform(1, 6):.1f} kg",
            "Capacity": f"{chance.randint(20, 120)} l",
            "Rating": f"{chance.uniform(3, 5):.1f}",
            "Waterproof": chance.choice(["Yes", "No"]),
            "Stock": str(chance.randint(0, 50)),
        }
        | {
            name: chance.choice(SYLLABLES[:8]) * 2 if at % 2 else str(chance.randint(1, 99))
            for at, name in enumerate(extra)
        }
        for name in names
    ]
    return Table(list(cells[0]), cells)


def messages(name: str, number: int) -> list[str]:
    """The bound changes each time, so that no search is answered from a cache."""
    return [
        f"a red suitcase under £{200 + number}, not leather",
        "anything cheaper?",
        "how heavy is the first one?",
        "what's the lightest waterproof one?",
        f"how many hold at least {40 + number} litres?",
        f"how much is the {name}?",
    ]


def main() -> None:
    tables = {label: suitcases(*size) for label, size in SIZES.items()}
    assistants = {label: Assistant("desk", KnowledgeBase({"suitcases": table})) for label, table in tables.items()}
    costs: dict[str, list[float]] = {label: [] for label in SIZES}
    for number in range(ROUNDS):
        for label, assistant in assistants.items():
            conversation = assistant.conversation()
            for text in messages(tables[label].rows[number]["Name"], number):
                began = time.process_time()
                conversation.say(text)
                costs[label].append(1000 * (time.process_time() - began))
    usual = statistics.median(next(iter(costs.values())))
    for label, spent in costs.items():
        print(f"{label}: p50 {statistics.median(spent):.1f} ms, {statistics.median(spent) / usual:.2f} times the usual")


if __name__ == "__main__":
    main()
