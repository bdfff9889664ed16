"""Patterns in Rust's syntax."""
