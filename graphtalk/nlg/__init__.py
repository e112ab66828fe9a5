"""Turns acts into text and entities, by templates."""
