"""The typed machine, its name index and its graph."""
