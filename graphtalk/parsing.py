"""The public name of the dependency parser. See docs/networks.md."""

from graphtalk.text.parsing import Parse, Parser

__all__ = ["Parse", "Parser"]
