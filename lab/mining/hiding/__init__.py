"""Changes a database so that chosen patterns fall below a threshold."""
