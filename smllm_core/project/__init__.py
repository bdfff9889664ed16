"""Configs, folders, and saving."""

from smllm_core.lazy import on_first_use

on_first_use(
    __name__, "config", "discovery", "git", "listing", "loading"
)  # A machine that is checked alone needs none.
