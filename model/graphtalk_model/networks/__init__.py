"""The networks, in torch: the reader, GCN-SeA and G-DuHA."""
