"""Named experiments: every table of the two papers, and the comparisons of docs/results.md."""
