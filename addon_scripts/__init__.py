"""Scripts for mitmdump and mitmweb."""
