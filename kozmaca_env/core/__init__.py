"""The checked face of the engine."""
