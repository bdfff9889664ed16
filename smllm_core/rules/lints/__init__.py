"""Machines that the runtime loads, but that do not do what their author meant. One module a rule."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "near_misses", "unsure")  # Only a lint that has found something asks them.
