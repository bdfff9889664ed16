"""Configs, folders, and saving."""
