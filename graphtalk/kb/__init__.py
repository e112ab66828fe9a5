"""Knowledge bases: tables of text, and the files that they come from."""

from graphtalk.kb.files import load_kb, read_kb
from graphtalk.kb.renames import parse_renames
from graphtalk.kb.tables import KnowledgeBase, Row, Table

__all__ = ["KnowledgeBase", "Row", "Table", "load_kb", "parse_renames", "read_kb"]
