"""The checks that the package exports."""

from os import PathLike
from pathlib import Path

from smllm_core.files import Files, absolute
from smllm_core.project.check import check_paths, load_project
from smllm_core.project.discovery import configs_in_use
from smllm_core.report.report import Report


def check_file(path: str | PathLike[str]) -> Report:
    """Check a machine with the files that it names, a `.toml` config with its machines, or all below a folder."""
    return Report(check_paths([Path(path)], Files()))


def check_text(text: str, path: str | PathLike[str] = "<text>") -> Report:
    """Check text as if it were saved at `path`, which is where the files that it names are looked for."""
    file = absolute(Path(path))
    files = Files({file: text})
    if files.is_folder(file):
        raise IsADirectoryError(f"`{file}` is a folder; name the file that the text stands for")
    return Report(check_paths([file], files))


def check_project(folder: str | PathLike[str] = ".") -> Report:
    """Check what the runtime would load in a folder: the user's config, then the nearest `.smllm/config.toml`.

    Raises `FileNotFoundError` when there is neither.
    """
    files = Files()
    return Report(load_project(configs_in_use(Path(folder), files), files).findings)
