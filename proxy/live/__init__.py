"""One running site, and the only way to talk to it."""
