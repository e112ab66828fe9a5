"""How a table is understood: the kind of each column, the column that names a row, and what a booking needs."""

from enum import StrEnum

from msgspec import Struct


class Kind(StrEnum):
    TEXT = "text"
    LIST = "list"
    """Several values in a cell: "Pizza, Italian"."""
    FLAG = "flag"
    """Yes or no."""
    QUANTITY = "quantity"
    """A number, perhaps with a unit or a currency."""
    SCALE = "scale"
    """Ordered levels: $ to $$$$; budget, mid-range, luxury."""
    TIME = "time"
    DATE = "date"
    HOURS = "hours"
    """Days of the week, perhaps with times: "Mon-Fri 9:00-17:00", "Wed-Fri"."""
    CONTACT = "contact"
    """A phone number, an email address, a link, a street address or a postcode."""
    PLACE = "place"
    """In a service with no rows: the name of any row, or the user's own words."""


class Column(Struct, frozen=True, kw_only=True):
    name: str
    """Its name in commands, lookups, entities and actions: the header, or the name that `town` has for it."""
    kind: Kind
    label: str
    """What a sentence calls it: "rent" for "Rent (pcm)", "outdoor seating" for "has_outdoor_seating"."""
    labels: tuple[str, ...] = ()
    """Other things that people call it."""
    unit: str = ""
    """Of a quantity's parsed values: "£", "kg", "GB". It may come from the header."""
    levels: tuple[str, ...] = ()
    """A scale's cells, from the lowest to the highest."""
    needed: str = ""
    """Must be known before a row is offered, or a service is booked. One of those that share this label is enough."""
    says: tuple[str, str] | None = None
    """What a flag says of a row for yes and for no, if that is configured: "is furnished", "is not furnished"."""


class DetailKind(StrEnum):
    PEOPLE = "people"
    DATE = "date"
    TIME = "time"
    NIGHTS = "nights"
    NAME = "name"
    PHONE = "phone"
    EMAIL = "email"
    NOTE = "note"


class Detail(Struct, frozen=True, kw_only=True):
    """Something that a booking needs."""

    name: str
    """Its key in an action's `details`."""
    kind: DetailKind
    earliest_hour: int = 0
    """A bare hour before this one ("at 7") means the afternoon or evening."""


class TableSchema(Struct, frozen=True, kw_only=True):
    name: str
    """Its name in commands, lookups, entities and actions."""
    label: str
    """What a sentence calls one row: "restaurant"."""
    plural: str
    labels: tuple[str, ...] = ()
    key: str | None
    """The column that names a row. None for a service with no rows, such as a taxi."""
    columns: tuple[Column, ...]
    """Without those that are ignored."""
    bookable: bool = False
    details: tuple[Detail, ...] = ()
    rank_by: str | None = None
    """Rows are offered from the highest value of this column down."""
    most_people: int = 50
    """A larger party gets a question."""

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)
