"""What a reply says, before it is worded. A row is its position in the catalog that the turn ran on."""

from enum import StrEnum, auto

from msgspec import Struct

from graphtalk.dialogue.booking_acts import BookingAct
from graphtalk.dialogue.commands import Statistic
from graphtalk.query.filters import Filter, Order


class Searched(Struct, frozen=True):
    """A search that was run. The reply says what it was, and lists it in `lookups`."""

    table: str
    filters: tuple[Filter, ...]
    matches: int
    order: Order | None = None
    others: bool = False
    """Rows that the user ruled out by name were left out."""


class Offer(Struct, frozen=True):
    """Some of the rows that match."""

    searched: Searched
    rows: tuple[int, ...]
    columns: tuple[str, ...] = ()
    """Cells that were asked for."""
    highlights: tuple[str, ...] = ()
    """Cells that help in choosing, where none was asked for."""
    remaining: int = 0
    continued: bool = False
    """These follow rows that were offered earlier."""


class Best(Struct, frozen=True):
    """The row that comes first in the search's order."""

    searched: Searched
    order: Order
    rows: tuple[int, ...]
    """That row, and some of those that tie with it."""
    ties: int = 0
    columns: tuple[str, ...] = ()


class NoMatch(Struct, frozen=True):
    searched: Searched
    give_up: tuple[Filter, ...] = ()
    would_match: int = 0


class NoMore(Struct, frozen=True):
    searched: Searched


class Tally(Struct, frozen=True):
    searched: Searched
    narrowed: Searched | None = None
    """The same count, under the conditions given earlier too."""
    total: int | None = None
    """The size of the table, where earlier conditions alone were counted."""


class ValueList(Struct, frozen=True):
    searched: Searched
    column: str
    values: tuple[str, ...]
    complete: bool


class Figure(Struct, frozen=True):
    """An average or a total."""

    searched: Searched
    column: str
    statistic: Statistic
    value: float


class Extremes(Struct, frozen=True):
    searched: Searched
    column: str
    lowest: int
    highest: int


class Inform(Struct, frozen=True):
    """Cells of rows. Those that are empty are told as such."""

    table: str
    rows: tuple[int, ...]
    columns: tuple[str, ...]


class Describe(Struct, frozen=True):
    table: str
    row: int
    columns: tuple[str, ...]


class Verdict(Struct, frozen=True):
    """A yes or a no, and the cells that it rests on."""

    table: str
    yes: tuple[int, ...]
    no: tuple[int, ...]
    columns: tuple[str, ...]


class Ranking(Struct, frozen=True):
    """Rows from the first in `order` to the last."""

    table: str
    rows: tuple[int, ...]
    order: Order
    tied: bool
    answer: bool | None = None
    """Where the user asked whether one row beats another."""


class AskColumn(Struct, frozen=True):
    searched: Searched
    columns: tuple[str, ...]
    """Any one of them will do."""
    options: tuple[str, ...] = ()
    """The first column's values among the matches, where they are few."""


class AskRow(Struct, frozen=True):
    table: str
    candidates: tuple[int, ...] = ()
    highlights: tuple[str, ...] = ()
    """Cells that tell apart rows of the same name."""


class UnknownName(Struct, frozen=True):
    table: str
    text: str
    similar: tuple[int, ...] = ()


class UnheldWish(Struct, frozen=True):
    table: str
    wishes: tuple[str, ...]
    searched_anyway: bool


class UnheldQuestion(Struct, frozen=True):
    table: str
    rows: tuple[int, ...]
    partly: bool = False
    """The rest of the question was answered."""


class NoData(Struct, frozen=True):
    """None of the rows that match has a usable cell in the column."""

    searched: Searched
    column: str


class FaqAnswer(Struct, frozen=True):
    entry: int
    unsure: bool = False


class Remark(StrEnum):
    """A reply that quotes nothing. Each is the name of its template."""

    GREETING = auto()
    THANKS = auto()
    GOODBYE = auto()
    HELP = auto()
    FALLBACK = auto()
    HANDOFF = auto()
    HANDOFF_AFTER_FAILURES = auto()
    NO_ANSWER = auto()
    STARTED_OVER = auto()
    PROMPT = auto()
    DECLINED = auto()
    TAKE_YOUR_TIME = auto()
    ROW_GONE = auto()
    CUT_SHORT = auto()


SearchAct = Offer | Best | NoMatch | NoMore | Tally | ValueList | Figure | Extremes | AskColumn | NoData | UnheldWish
RowAct = Inform | Describe | Verdict | Ranking | AskRow | UnknownName | UnheldQuestion
Act = SearchAct | RowAct | FaqAnswer | Remark | BookingAct
