"""HTTP: the move API and the page."""
