"""The typed machine."""
