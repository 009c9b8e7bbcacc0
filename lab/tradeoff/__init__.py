"""What tag forgery gains in privacy and costs in recommendation quality.

Section 5 of Puglisi, Parra-Arnau, Forné and Rebollo-Monedero, "On content-based recommendation and
user privacy in social-tagging systems".
"""
