"""Posts, tag categories, profiles and risk."""
