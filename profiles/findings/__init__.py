"""Finds the bookmarks that give their owner away, and says why."""
