"""The runtime's checks of meaning, one module a topic."""
