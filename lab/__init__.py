"""Offline experiments on data files. Nothing here contacts a site."""
