"""How much each piece of `Evidence` counts, in log-odds. scripts/fit_matters.py prints these."""

# For ranking an account by a matter that has words.
NAMED = {
    "like_matter": 2.7,
    "like_ticked": 0.9,
    "like_passed": -2.9,
    "like_guesses": 2.5,
    "same_subject": 2.9,
    "same_signs": 1.9,
    "same_kind": 3.3,
    "same_origin": 2.0,
    "same_sitting": 1.5,
    "has_words": 1.7,
    "shares_terms": 1.4,
    "flagged": 0.8,
    "jargon": 1.6,
    "everyday": -6.9,
    "everyday_and_far": -5.9,
}

# For ranking it with no matter given.
UNNAMED = {
    "like_matter": 2.9,
    "like_ticked": 3.2,
    "like_passed": -2.5,
    "same_signs": 1.1,
    "same_kind": 4.0,
    "same_origin": 1.0,
    "shares_terms": 2.6,
    "sensitive": 1.7,
    "flagged": 2.1,
    "personal": 2.7,
    "jargon": 1.2,
    "everyday": -8.8,
}

# For judging one new bookmark, which is close to the matter from CLOSE_FROM on.
CLOSE = {
    "like_matter": 5.0,
    "like_ticked": 0.8,
    "like_passed": -0.4,
    "same_subject": 2.1,
    "same_signs": 3.0,
    "same_kind": 2.0,
    "has_words": 0.9,
    "shares_terms": 1.5,
}
CLOSE_FROM = 3.3
