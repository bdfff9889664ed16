"""Patterns as in a `.gitignore`."""

import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from smllm_core.files import MAX_BYTES

# pathspec lets a pattern match all that is below a folder too, which goes wrong with `!`: git judges each path by
# itself. So both the pattern and the path end in a character that no folder above can hold.
_END = "\0"
_LONGEST_GLOB = 4096
_BETWEEN_STARS = r"\[\^/\]\*((?:\[\^/\]|[^/])*?)(?=\[\^/\]\*)"


class Globs:
    """The patterns of a file that lies in `base`."""

    def __init__(self, base: Path, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._base = os.path.join(base, "")
        self._last_first = []
        with warnings.catch_warnings(action="ignore"):  # Python warns of some sets, such as `[[]`.
            for line in reversed([line if line.endswith("\\ ") else line.rstrip(" ") for line in lines]):
                glob = line.removesuffix("/")
                if glob in ("", "!") or glob.startswith("#") or len(glob) > _LONGEST_GLOB:
                    continue
                try:
                    spec = GitIgnoreSpec.from_lines([glob + "/*" * glob.endswith("/**") + _END])
                except (ValueError, re.error):
                    continue  # As in git, a malformed pattern matches nothing.
                for pattern in spec.patterns:
                    if pattern.regex:
                        self._last_first.append((_without_backtracking(pattern.regex), pattern.include, glob != line))

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to skip, False when a `!` pattern takes it back, None when no pattern matches."""
        if path.startswith(self._base):
            relative = path.removeprefix(self._base).replace(os.sep, "/") + _END
            for regex, skips, folders_only in self._last_first:
                if (is_folder or not folders_only) and regex.search(relative):
                    return skips
        return None


def _without_backtracking(regex: re.Pattern[str]) -> re.Pattern[str]:
    """What stands between two `*` of a name can take the first place that fits. Else each `*` multiplies the time."""
    return re.compile(re.sub(_BETWEEN_STARS, r"(?>[^/]*?\1)", regex.pattern), regex.flags)


def gitignore(folder: Path) -> list[Globs]:
    path = folder / ".gitignore"
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return []
        return [Globs(folder, path.read_text("utf-8-sig", "surrogateescape").split("\n"))]
    except OSError:
        return []
