"""GCN-SeA (Banerjee and Khapra 2019), which writes the lookups and the responses."""
