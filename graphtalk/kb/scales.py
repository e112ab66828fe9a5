"""Ordered levels, and the everyday words for them."""

import re
from collections.abc import Collection, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graphtalk.text.tokens import squash

_PRICE = (
    "free",
    "cheap, budget, inexpensive, economy, value, affordable, low cost, low priced, economical, bargain, basic",
    "moderate, mid, mid range, middle, middling, middle of the road, mid priced, mid price, standard, "
    "medium, average, reasonable",
    "expensive, pricey, pricy, premium, upscale, upmarket, high end, fancy, posh, costly, dear, deluxe, fine dining",
    "luxury, luxurious, very expensive, ultra high end, top end, splurge",
)
_LADDERS = (
    _PRICE,
    (
        "very low, minimal, none",
        "low, little, gentle",
        "medium, moderate, mid, average, med, normal",
        "high, lots",
        "very high, extreme",
    ),
    (
        "beginner, novice, introductory, intro, entry, entry level, starter, basic, newbie, first timer, foundation",
        "elementary, improver",
        "intermediate, some experience",
        "advanced, experienced",
        "expert, pro, professional, master",
    ),
    (
        "very easy",
        "easy, simple, gentle, leisurely",
        "moderate, medium, intermediate, average",
        "hard, difficult, challenging, tough, demanding, tricky",
        "very hard, strenuous, extreme, expert",
    ),
    (
        "xs, extra small, tiny, mini, toy",
        "small, s, little, compact",
        "medium, m, mid size, mid sized, medium sized, regular, standard",
        "large, l, big",
        "xl, extra large, giant, huge, very large",
        "xxl",
    ),
    ("none", "mild", "medium, moderate", "hot, spicy, strong", "very hot, extra hot, fiery, extra strong"),
    (
        "bone dry, extra dry",
        "dry, brut",
        "off dry, medium dry, semi dry",
        "medium",
        "medium sweet, semi sweet",
        "sweet",
    ),
    ("light", "medium light", "medium", "medium dark", "dark, heavy, full, full bodied"),
    ("soft", "medium soft", "medium", "medium firm", "firm", "extra firm"),
    ("quiet", "moderate, average", "loud, noisy, lively", "very loud"),
    ("poor, bad", "fair, acceptable, average, ok", "good", "very good, great", "excellent, like new, mint", "new"),
    ("bronze", "silver", "gold", "platinum", "diamond"),
    ("junior, entry level", "mid, mid level", "senior", "lead", "principal"),
)
_RUNGS = [
    {squash(word): rung for rung, words in enumerate(ladder) for word in words.split(", ")} for ladder in _LADDERS
]
_SYMBOLS = re.compile(r"([£$€¥₹*🌶])\1{0,4}")
_GRADE = re.compile(r"([A-Ga-g])(\+{1,3}|\*|-)?")
_GRADED = re.compile(r"grade|rating|class|band|epc|energy|efficien|score", re.IGNORECASE)


def find_levels(header: str, cells: Collection[str]) -> tuple[str, ...]:
    """The distinct cells from the lowest to the highest, or nothing if they form no scale."""
    if not 1 <= len(cells) <= 12:
        return ()
    if all(map(_SYMBOLS.fullmatch, cells)):
        return tuple(sorted(cells, key=len))
    if len(cells) == 1:
        return ()
    if _GRADED.search(header) and is_graded(cells):
        return tuple(sorted(cells, key=grade_rank))
    for rungs in _ladders(cells):
        ranks = {cell: rungs[squash(cell)] for cell in cells}
        if len(set(ranks.values())) > 1:
            return tuple(sorted(ranks, key=ranks.__getitem__))
    return ()


def heights(levels: Sequence[str], word: str) -> tuple[list[float], float] | None:
    """How high each level stands, and how high `word` does: "posh" beside $ to $$$$, or "B" among grades."""
    if all(map(_SYMBOLS.fullmatch, levels)):
        height = len(word) if _SYMBOLS.fullmatch(word) else price_height(word)
        return None if height is None else ([len(level) for level in levels], height)
    if is_graded(levels):
        return ([grade_rank(level) for level in levels], grade_rank(word)) if is_graded([word]) else None
    for rungs in _ladders(levels):
        if (rung := _rung(rungs, word)) is not None:
            return [rungs[squash(level)] for level in levels], rung
    # Any scale has a low end, a middle and a high end.
    if (rung := _rung(_RUNGS[1], word)) is None:
        return None
    last = len(levels) - 1
    return list(range(len(levels))), (0, 0, last // 2, last, last)[rung]


def price_height(word: str) -> int | None:
    """1 for a word that means cheap, 2 for moderate, 3 for expensive and 4 for luxury."""
    return _rung(_RUNGS[0], word)


def _ladders(levels: Collection[str]) -> list[dict[str, int]]:
    """By squashed word its height, for each ladder that has all these levels."""
    keys = {squash(level) for level in levels}
    return [rungs for rungs in _RUNGS if keys <= rungs.keys()]


def _rung(rungs: dict[str, int], word: str) -> int | None:
    key = squash(word)
    bases = [re.sub(r"i$", "y", base) for base in (re.sub(r"(?:est|er|ly|ish|s)$", "", key), key[:-2], key[:-1])]
    forms = [key, *(base for base in bases if len(base) > 2)]
    if len(key) > 4 and (near := process.extractOne(key, list(rungs), scorer=OSA.distance, score_cutoff=1)):
        forms.append(near[0])
    return next((rungs[form] for form in forms if form in rungs), None)


def is_graded(levels: Collection[str]) -> bool:
    return all(map(_GRADE.fullmatch, levels))


def grade_rank(grade: str) -> float:
    """Higher is better: A+ is above A, which is above B."""
    return -ord(grade[0].upper()) + (grade.count("+") + grade.count("*") - grade.count("-")) / 10
