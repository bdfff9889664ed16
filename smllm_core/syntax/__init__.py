"""Source text, and YAML read into a tree with spans."""
