"""The formats of chat exports, which `transcript_files` reads through."""
