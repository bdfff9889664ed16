"""What was meant by text that is not YAML, so that reading can go on."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "dropped", "recover")  # Only a syntax error needs them.
