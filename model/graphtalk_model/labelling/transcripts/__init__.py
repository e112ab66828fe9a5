"""From unlabelled transcripts and their tables to a schema, labelled turns and a wording."""
