"""Visits on other machines. The coordinator keeps the state, and throttles every request."""
