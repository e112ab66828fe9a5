"""Knowledge bases: tables of text, and the files that they come from."""

from graphtalk.kb.tables import KnowledgeBase, Row, Table

__all__ = ["KnowledgeBase", "Row", "Table"]
