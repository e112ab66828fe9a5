"""What a message asks for. The reader writes these, and the policy carries them out in order."""

from enum import StrEnum

from msgspec import Struct

from graphtalk.query.filters import Filter, Order


class Named(Struct, frozen=True):
    """A row by its name."""

    text: str
    """As the user typed it."""
    rows: tuple[int, ...]
    """The rows that it names: several if they share it, and none if the table lacks it."""
    similar: tuple[int, ...] = ()
    """Where the table lacks it, rows with a like name. They may be suggested, and never assumed."""


class Ordinal(Struct, frozen=True):
    """A row by its place among those shown: 0 is the first, and -1 the last."""

    place: int


class Current(Struct, frozen=True):
    """The row, or the rows, being talked about."""


RowRef = Named | Ordinal | Current


class Shared(Struct, frozen=True):
    """The condition that a cell is the same as another row's: "in the same area as the hotel"."""

    column: str
    table: str | None = None
    """The other row's. None for the last one discussed that has such a column."""
    row: RowRef = Current()
    text: str = ""
    """As the user typed it."""


class Search(Struct, frozen=True, kw_only=True):
    """The conditions that one message states. The policy decides which earlier ones still hold."""

    filters: tuple[Filter, ...] = ()
    order: Order | None = None
    relative: Order | None = None
    """Beyond the row just shown, in this direction: "cheaper" is ascending, and "later" is descending."""
    anchor: RowRef | None = None
    """The row that `relative` starts from, where the message names one: "cheaper than the Grand"."""
    shared: tuple[Shared, ...] = ()
    dropped: tuple[str, ...] = ()
    """Columns that the user no longer cares about."""
    excluded: tuple[Named, ...] = ()
    unheld: tuple[str, ...] = ()
    """Wishes, in the user's words, that no column holds."""


class Find(Struct, frozen=True):
    table: str
    search: Search
    columns: tuple[str, ...] = ()
    """Cells to tell of what is found: "what does the cheapest one weigh?"."""
    listing: bool = False
    """Several rows are wanted."""
    limit: int | None = None


class Count(Struct, frozen=True):
    table: str
    search: Search


class Values(Struct, frozen=True):
    table: str
    search: Search
    columns: tuple[str, ...]


class Statistic(StrEnum):
    AVERAGE = "average"
    TOTAL = "total"
    EXTREMES = "extremes"


class Aggregate(Struct, frozen=True):
    table: str
    search: Search
    columns: tuple[str, ...]
    statistic: Statistic


class Tell(Struct, frozen=True):
    """Cells of rows. With no columns and nothing unheld, it describes the row, or picks it."""

    table: str
    rows: tuple[RowRef, ...]
    columns: tuple[str, ...] = ()
    unheld: bool = False
    """It also asks for something that no column holds."""


class Check(Struct, frozen=True):
    """A yes/no question about a row."""

    table: str
    row: RowRef
    filters: tuple[Filter, ...]
    columns: tuple[str, ...] = ()
    """Cells that are asked for beside it."""
    unheld: bool = False


class Contrast(Struct, frozen=True):
    """Compares rows by `columns`, or says which comes first in `order`."""

    table: str
    rows: tuple[RowRef, ...]
    columns: tuple[str, ...] = ()
    order: Order | None = None
    yes_no: bool = False
    """It asks whether the first row comes before the others: "is the Aster cheaper than the Grand?"."""


class More(Struct, frozen=True):
    pass


class Reset(Struct, frozen=True):
    pass


class Faq(Struct, frozen=True):
    entry: int | None
    """Its place in `Catalog.faqs`. None is a question about the business that no entry answers."""
    unsure: bool = False
    """The entry is only the nearest, so the reply says which question it answers."""


class Given(Struct, frozen=True):
    """A detail of a booking, still in the user's words."""

    detail: str
    """A `DetailKind`; "until", the day of leaving; or a column of a service with no rows."""
    text: str


class Book(Struct, frozen=True):
    table: str
    row: RowRef
    details: tuple[Given, ...] = ()
    search: Search = Search()
    """What the row must be like, where the message describes it: "book me a train to Ely"."""


class Give(Struct, frozen=True):
    """Gives or corrects details of the booking in hand."""

    details: tuple[Given, ...]


class Availability(Struct, frozen=True):
    table: str
    row: RowRef
    details: tuple[Given, ...] = ()


class Change(Struct, frozen=True):
    table: str
    row: RowRef
    details: tuple[Given, ...] = ()
    old: tuple[str, ...] = ()
    """Words that pick out the booking: the "7pm" of "move my 7pm to 8"."""


class Cancel(Struct, frozen=True):
    table: str
    row: RowRef
    old: tuple[str, ...] = ()


class Recall(Struct, frozen=True):
    """Asks what has been booked."""


class Agree(Struct, frozen=True):
    """A clear yes."""


class Decline(Struct, frozen=True):
    pass


class Hesitate(Struct, frozen=True):
    pass


class Handoff(Struct, frozen=True):
    pass


class ChatKind(StrEnum):
    GREET = "greet"
    THANKS = "thanks"
    BYE = "bye"
    HELP = "help"


class Chat(Struct, frozen=True):
    kind: ChatKind


class Unknown(Struct, frozen=True):
    """Off topic, or not understood."""


Command = (
    Find
    | Count
    | Values
    | Aggregate
    | Tell
    | Check
    | Contrast
    | More
    | Reset
    | Faq
    | Book
    | Give
    | Availability
    | Change
    | Cancel
    | Recall
    | Agree
    | Decline
    | Hesitate
    | Handoff
    | Chat
    | Unknown
)
