"""The typed machine."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "strays")  # Only a mistake needs it.
