"""Visits on other machines. The coordinator keeps the state, and gives every request its turn."""
