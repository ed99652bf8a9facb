"""Cards, notation, errors and checks."""
