"""What the reader works out once for each version of a KB: its nodes, and the vectors of its values and FAQs."""

from collections.abc import Sequence

from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.nlu.faq import FaqIndex
from graphtalk.nlu.graph import KbGraph
from graphtalk.nlu.nodes import catalog_nodes
from graphtalk.nlu.vectors import Floats, Meanings

_MOST_VALUES = 150


class EncodedTables:
    """Holds no reference to its catalog, so that it can be cached by a weak one."""

    def __init__(self, catalog: Catalog, meanings: Meanings) -> None:
        self._meanings = meanings
        self._values: dict[tuple[str, str], tuple[Sequence[str], Floats]] = {}
        self.graph = KbGraph(catalog_nodes(catalog, meanings))
        self.faq = FaqIndex(catalog, meanings)

    def values(self, index: TableIndex, column: str) -> tuple[Sequence[str], Floats]:
        """A column's commonest values, and their vectors."""
        key = index.schema.name, column
        if key not in self._values:
            values = index.values(column)[:_MOST_VALUES]
            self._values[key] = values, self._meanings.of([value[:120] for value in values])
        return self._values[key]
