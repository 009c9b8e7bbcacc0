"""Gives tags their categories, with a lexicon and a small language model."""
