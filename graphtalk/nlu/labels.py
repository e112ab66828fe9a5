"""What the reader's decoder can write. None of it names a table or a column: those are pointed at.

A bundle's outputs are in the order of these members, so a change here needs a new bundle format.
"""

from enum import StrEnum, auto


class Intent(StrEnum):
    FIND = auto()
    LIST = auto()
    COUNT = auto()
    VALUES = auto()
    TELL = auto()
    CHECK = auto()
    COMPARE = auto()
    AVERAGE = auto()
    TOTAL = auto()
    EXTREMES = auto()
    MORE = auto()
    RESET = auto()
    FAQ = auto()
    BOOK = auto()
    GIVE = auto()
    AVAILABILITY = auto()
    CHANGE = auto()
    CANCEL = auto()
    RECALL = auto()
    AGREE = auto()
    DECLINE = auto()
    HESITATE = auto()
    HANDOFF = auto()
    GREET = auto()
    THANKS = auto()
    BYE = auto()
    HELP = auto()
    OFF_TOPIC = auto()


class Role(StrEnum):
    """What a span of words is. Those up to ABOUT are conditions, and point at a column."""

    IS = auto()
    NOT = auto()
    MIN = auto()
    MAX = auto()
    ABOVE = auto()
    BELOW = auto()
    ABOUT = auto()
    ROW = auto()
    """A row's name."""
    NOT_ROW = auto()
    ORDINAL = auto()
    LIMIT = auto()
    PEOPLE = auto()
    DATE = auto()
    TIME = auto()
    NIGHTS = auto()
    UNTIL = auto()
    NAME = auto()
    """The customer's name."""
    PHONE = auto()
    EMAIL = auto()
    NOTE = auto()
    OLD = auto()
    """A detail that picks out a booking, or is being taken back."""


CONDITIONS = frozenset({Role.IS, Role.NOT, Role.MIN, Role.MAX, Role.ABOVE, Role.BELOW, Role.ABOUT})
DETAILS = frozenset(
    {Role.PEOPLE, Role.DATE, Role.TIME, Role.NIGHTS, Role.UNTIL, Role.NAME, Role.PHONE, Role.EMAIL, Role.NOTE}
)


class Mark(StrEnum):
    """What a message wants of a column, where no span holds a value."""

    NONE = auto()
    YES = auto()
    NO = auto()
    DROP = auto()
    LOWEST = auto()
    HIGHEST = auto()
    LOWER = auto()
    HIGHER = auto()
