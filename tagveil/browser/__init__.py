"""A separate browser profile that trusts our CA and uses the proxy. The system's own settings are left alone."""
