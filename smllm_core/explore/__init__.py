"""All that can happen in a machine."""
