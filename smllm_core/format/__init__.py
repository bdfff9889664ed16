"""The one description of every key, and what is derived from it."""
