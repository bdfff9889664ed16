"""What a param's value must match: Rust patterns and JSON Schemas."""
