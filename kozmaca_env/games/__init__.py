"""The games, their house rules and the registry."""
