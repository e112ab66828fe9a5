"""Ordered levels, and the everyday words for them."""

import re
from collections.abc import Collection

from graphtalk.text.tokens import squash

PRICE = (
    "free",
    "cheap, budget, inexpensive, economy, value, affordable, low cost, low price, low priced, economical, bargain, basic",
    "moderate, mid, mid range, mid priced, mid price, standard, medium, average, reasonable, reasonably priced",
    "expensive, pricey, pricy, premium, upscale, upmarket, high end, fancy, posh, costly, dear, deluxe, fine dining",
    "luxury, luxurious, very expensive, ultra high end, top end, splurge",
)
_LADDERS = (
    PRICE,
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
    ("none, not spicy", "mild", "medium, moderate", "hot, spicy, strong", "very hot, extra hot, fiery, extra strong"),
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
    rungs = find_ladder(cells)
    if rungs and len({rungs[squash(cell)] for cell in cells}) > 1:
        return tuple(sorted(cells, key=lambda cell: rungs[squash(cell)]))
    return ()


def find_ladder(levels: Collection[str]) -> dict[str, int] | None:
    """By squashed word, its height on the ladder that has all these levels."""
    if all(map(_SYMBOLS.fullmatch, levels)) and all(level[0] in "£$€¥₹" for level in levels):
        return _RUNGS[0]
    keys = {squash(level) for level in levels}
    return next((rungs for rungs in _RUNGS if keys <= rungs.keys()), None)


def is_graded(levels: Collection[str]) -> bool:
    return all(map(_GRADE.fullmatch, levels))


def grade_rank(grade: str) -> float:
    """Higher is better: A+ is above A, which is above B."""
    return -ord(grade[0].upper()) + (grade.count("+") + grade.count("*") - grade.count("-")) / 10
