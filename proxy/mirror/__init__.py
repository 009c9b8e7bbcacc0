"""Rules over our copy of an account. Each takes a transaction, and none waits for anything."""
