"""The gateway: whose request it is, and the web server in front. The rest is in `traffic`."""
