"""Decides which decoys to post, and when."""
