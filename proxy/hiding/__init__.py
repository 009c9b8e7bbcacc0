"""Makes real bookmarks private, and public again, where the user asks for it."""
