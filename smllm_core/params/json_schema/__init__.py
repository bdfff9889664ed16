"""JSON, and JSON Schemas."""
