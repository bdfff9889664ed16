import subprocess

import pytest


@pytest.mark.parametrize(("command", "name"), [("nvim", "NVIM"), ("hx", "helix"), ("emacs", "GNU Emacs")])
def test_the_editor_starts(command, name):
    assert subprocess.check_output([command, "--version"], text=True).startswith(name)
