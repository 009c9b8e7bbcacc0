"""What to tell the user. `deciding` gives codes with figures, and `wording` puts them into sentences."""
