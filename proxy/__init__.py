"""The proxy: watches switched-on sites, keeps the store and sends decoys."""
