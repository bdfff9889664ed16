"""Comments that silence findings."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "comments", "unused")  # Most files have no such comment.
