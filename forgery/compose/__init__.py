"""Makes one decoy: its page, tags and notes."""
