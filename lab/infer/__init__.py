"""What a site's recommendations give away about one user, simulated offline.

After Calandrino, Kilzer, Narayanan, Felten and Shmatikov, "You Might Also Like: Privacy Risks of
Collaborative Filtering". The attacks, in `lists`, `covariance`, `neighbours` and `prediction`, import
only `public`, which holds what any visitor can see.
"""
