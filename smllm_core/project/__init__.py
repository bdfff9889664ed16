"""One file's analysis, and the configs and folders that bring files together."""
