"""The multilingual language model, which turns text into vectors on this machine."""
