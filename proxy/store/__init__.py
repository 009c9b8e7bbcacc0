"""Tagveil's state, in SQLite. Every function here blocks, so it runs off the event loop."""
