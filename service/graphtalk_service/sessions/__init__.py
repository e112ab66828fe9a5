"""Takes turns, and runs their actions."""
