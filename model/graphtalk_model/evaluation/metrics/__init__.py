"""The measures that papers report, one family a file."""
