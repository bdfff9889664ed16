"""Small text edits in the file's own style."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "edits", "layout", "mends")  # Only a finding needs them.
