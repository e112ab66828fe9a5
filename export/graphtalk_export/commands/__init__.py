"""The commands that end in a bundle."""
