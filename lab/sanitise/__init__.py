"""Finds the tag combinations that single out an export's owner, and hides them in a copy."""
