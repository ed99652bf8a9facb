"""Rows to observations, rewards and the margin."""
