"""Tokens, spelling, numbers, dates, the dependency parse and English."""

from graphtalk.text.tokens import words

__all__ = ["words"]
