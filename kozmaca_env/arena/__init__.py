"""Duplicate play between bots, its statistics and its reports."""
