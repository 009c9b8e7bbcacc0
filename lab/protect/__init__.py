"""How much of a private matter a review and its margin hide, with a simulated owner."""
