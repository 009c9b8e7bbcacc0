"""Settings, and the files and secrets in Tagveil's home."""
