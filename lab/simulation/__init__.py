"""Replays people's histories through the decoy controller."""
