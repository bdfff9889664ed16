"""The checks of a machine, their suppression, and their catalogue."""

from smllm_core.lazy import on_first_use

on_first_use(__name__, "additions", "catalogue", "naming", "typos")  # Only a finding, or a named rule, needs them.
