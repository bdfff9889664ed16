"""TOML, read into the same tree as YAML."""
