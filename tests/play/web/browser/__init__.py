"""The page in real Chromium, against a real server."""
