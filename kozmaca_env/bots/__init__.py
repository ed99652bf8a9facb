"""Players. A bot is handed views, never the game."""
