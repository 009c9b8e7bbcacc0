"""Starts, stops and wakes the sites."""
