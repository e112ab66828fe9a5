"""The engine of bundle format 1, whose network writes lookups and then the response word by word."""
