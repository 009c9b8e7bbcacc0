"""The user's own requests, as they pass through the proxy."""
