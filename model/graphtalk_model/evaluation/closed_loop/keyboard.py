"""How people type: in any case, without punctuation, and with the odd slip."""

import re
from random import Random
from typing import Literal

Habit = Literal["careful", "lower_case", "upper_case", "typos"]

_HABITS: dict[Habit, int] = {"careful": 50, "lower_case": 27, "upper_case": 3, "typos": 20}
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


def sample_habit(random: Random) -> Habit:
    return random.choices(list(_HABITS), list(_HABITS.values()))[0]


def type_out(text: str, habit: Habit, random: Random) -> str:
    if habit == "lower_case":
        return re.sub(r"['’]|[.,?!]+(?!\d)", "", text.lower())
    if habit == "upper_case":
        return text.upper()
    long_words = list(re.finditer(r"\b[A-Za-z]{5,}\b", text))
    if habit == "typos" and long_words and random.random() < 0.6:
        word = random.choice(long_words)
        return text[: word.start()] + _slip(word[0], random) + text[word.end() :]
    return text


def _slip(word: str, random: Random) -> str:
    """One letter after the first is dropped, doubled, swapped with the next, or missed for its neighbour."""
    at = random.randrange(1, len(word) - 1)
    letter, following = word[at], word[at + 1]
    row = next(row for row in _ROWS if letter.lower() in row)
    neighbour = row[abs(row.index(letter.lower()) - 1)]
    pair = random.choice((following, letter * 2 + following, following + letter, neighbour + following))
    return word[:at] + pair + word[at + 2 :]
