"""Lets `python -m graphtalk` stand for the `graphtalk` command."""

from graphtalk.cli import main

raise SystemExit(main())
