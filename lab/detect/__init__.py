"""Attacks on decoys: replays real histories, adds decoys, and trains classifiers to find them."""
