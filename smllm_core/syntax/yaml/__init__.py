"""YAML as the runtime reads and writes it."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "inside", "reuse", "tabs", "writing")  # A first reading of a clean file needs none.
