"""Files: reading, writing and records."""
