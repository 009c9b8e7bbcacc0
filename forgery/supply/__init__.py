"""Where the pages for decoys come from, and which of them are fit to use."""
