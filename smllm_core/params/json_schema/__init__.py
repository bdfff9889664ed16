"""JSON, and JSON Schemas."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "loader")  # Most machines have no schema.
