"""The description of every key, and the check against it."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "key_faults", "misplaced", "value_faults")  # Only a finding needs them.
