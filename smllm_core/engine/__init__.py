"""One step of a machine, and the text that the agent reads."""
