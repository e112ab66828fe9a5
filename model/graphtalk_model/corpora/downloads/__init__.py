"""Downloads corpora from pinned addresses."""
