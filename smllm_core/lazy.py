"""Modules that a clean file does not need are loaded on first use, since imports are most of a short run."""

import sys
from importlib import import_module


def on_first_use(package: str, *modules: str) -> None:
    """`from package import module` then loads nothing yet. `from package.module import name` loads it as ever."""
    for module in modules:
        setattr(sys.modules[package], module, _StandIn(f"{package}.{module}"))


class _StandIn:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> object:
        return getattr(import_module(self._module), name)
