"""Plans, posts and removes decoys."""
