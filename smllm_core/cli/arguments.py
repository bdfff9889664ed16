"""The arguments that several commands have."""

import os
from argparse import Namespace
from pathlib import Path


def named_config(options: Namespace) -> Path | None:
    """The config that `--config` or `SMLLM_CONFIG` asks for."""
    name = (os.environ.get("SMLLM_CONFIG") or None) if options.config is None else options.config
    return None if name is None else Path(name)
