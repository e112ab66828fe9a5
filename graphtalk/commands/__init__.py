"""The commands that need neither torch nor a web framework, one file each."""
