"""Reads the files that browsers and bookmarking sites export."""

from profiles.exports.reading import Export, read_export

__all__ = ["Export", "read_export"]
