"""Shipping the rules and the bots into programs that have no Python."""
