"""Finds the bookmarks that bear on a private matter. Vectors are passed in, so the lab runs the same code."""
