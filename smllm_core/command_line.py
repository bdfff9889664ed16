"""A call of this program, for the user to paste into a shell."""

import os
import re
import sys


def _program_name() -> str:
    """Beside the runtime, `smllm-lint` may be the only name of ours that is on PATH."""
    return "smllm-lint" if os.path.basename(sys.argv[0]).removesuffix(".exe") == "smllm-lint" else "smllm"


def command_line(command: str, file: str, *arguments: str) -> str:
    import shlex

    path = f"./{file}" if file.startswith("-") and file != "-" else file
    words = [_program_name(), *command.split(), path, *arguments]
    return " ".join(map(_for_windows, words)) if sys.platform == "win32" else shlex.join(words)


def _for_windows(word: str) -> str:
    """cmd and PowerShell both take double quotes. Before one, the program reads backslashes as escapes."""
    if re.fullmatch(r"[\w./:\\-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)', lambda found: found[1] * 2 + found[2] * 2, word) + '"'
