"""Brings our copy of an account in line with the site."""
