"""One module for each request, or for a few that belong together."""
