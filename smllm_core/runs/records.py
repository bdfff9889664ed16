"""The runtime's files as typed values. They are written while we read, so a bad one is noted and skipped."""

import codecs
import os
import re
import stat
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypeVar

from pydantic_core import SchemaValidator, ValidationError, from_json
from pydantic_core import core_schema as schema

from smllm_core.base.wording import quoted
from smllm_core.project.state_folder import BadRecord, MachineFolder, SavedInstance

LONGEST_RECORD = 8 * 2**20
"""In bytes, for a line and for an instance's file."""
LONGEST_FILE = 2**30
LAST_TIME = 253_402_300_799_999  # The year 9999 ends here.
_BUFFER = 2**16  # Most files fit in it whole.
_LINE_START = re.compile(rb'\{"at": ?\d')


@dataclass(slots=True)
class HistoryLine:
    """An accepted event. A time counts milliseconds since 1970."""

    at: int
    session: str
    event: str
    source: str | None
    target: str | None
    params: dict[str, str]
    trace: list[str]


@dataclass(slots=True)
class AuditLine:
    """A call that drove a session. `machine`, `instance` and `source` are what it held when the call began."""

    at: int
    session: str
    call: str
    outcome: str
    event: str | None
    machine: str | None
    instance: str | None
    source: str | None
    target: str | None
    params: dict[str, str]
    trace: list[str]
    reason: str | None
    reply: str | None


class Damage(NamedTuple):
    """A file that was skipped, or its first line that was. `reason` completes a sentence that starts with either."""

    path: Path
    line: int | None
    reason: str
    more: int = 0
    """How many later lines were skipped too."""


class Stamp(NamedTuple):
    """It changes when a file does."""

    path: str
    size: int
    modified: int


Damages = dict[str, Damage]
"""By the file's name."""

_TEXT = schema.str_schema(strict=True)
_MAYBE_TEXT = schema.with_default_schema(schema.nullable_schema(_TEXT), default=None)
_FIELDS: dict[str, schema.CoreSchema] = {
    "at": schema.int_schema(strict=True, ge=0, le=LAST_TIME),
    "session": _TEXT,
    "source": _MAYBE_TEXT,
    "target": _MAYBE_TEXT,
    "params": schema.with_default_schema(schema.dict_schema(_TEXT, _TEXT), default_factory=dict),
    "trace": schema.with_default_schema(schema.list_schema(_TEXT), default_factory=list),
}
_KEYS = {"source": "from", "target": "to"}

Line = TypeVar("Line")


class LineFormat(Generic[Line]):
    def __init__(self, form: schema.CoreSchema) -> None:
        self._parse: Callable[[bytes], Line] = SchemaValidator(form).validate_json

    def read(self, path: str, damages: Damages) -> Iterator[tuple[int, Line | None]]:
        """Yields each line with its number, and None for what is lost. A missing file has no lines."""
        damages.pop(path, None)
        try:
            with _opened(path, LONGEST_FILE, "1 GiB", _BUFFER) as file:
                for number, text in enumerate(iter(partial(file.readline, LONGEST_RECORD + 1), b""), 1):
                    if len(text) > LONGEST_RECORD:
                        _skip_rest_of_line(file, text)
                        _note(damages, path, number, "is longer than the limit of 8 MiB")
                        yield number, None
                        continue
                    try:
                        yield number, self._parse(text)
                    except ValidationError:
                        yield from self._salvage(path, number, text, damages)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, BadRecord) as error:
            _note(damages, path, None, why_unreadable(error))
            yield 0, None

    def _salvage(self, path: str, number: int, text: bytes, damages: Damages) -> Iterator[tuple[int, Line | None]]:
        """After a crash, the next line is glued to a partial one."""
        text = text.removeprefix(codecs.BOM_UTF8)
        last = max((found.start() for found in _LINE_START.finditer(text)), default=0)
        for piece in filter(bytes.strip, (text[:last], text[last:])):
            try:
                yield number, self._parse(piece)
            except ValidationError as error:
                _note(damages, path, number, _fault(error))
                yield number, None


def _history_schema() -> schema.CoreSchema:
    kinds = _FIELDS | {"event": _TEXT}
    fields = [schema.dataclass_field(name, kind, validation_alias=_KEYS.get(name)) for name, kind in kinds.items()]
    return schema.dataclass_schema(HistoryLine, schema.dataclass_args_schema("line", fields), [*kinds], slots=True)


def _audit_schema() -> schema.CoreSchema:
    optional = dict.fromkeys(("event", "machine", "instance", "reason", "reply"), _MAYBE_TEXT)
    kinds = _FIELDS | {"call": _TEXT, "outcome": _TEXT} | optional
    return schema.typed_dict_schema(
        {name: schema.typed_dict_field(kind, validation_alias=_KEYS.get(name)) for name, kind in kinds.items()}
    )


HISTORY = LineFormat[HistoryLine](_history_schema())
_AUDIT = LineFormat[dict[str, Any]](_audit_schema())


def read_audit(path: str, damages: Damages, outcomes: Container[str] | None = None) -> Iterator[AuditLine]:
    """Every line is checked, but only those with one of the `outcomes`, if given, are worth an object."""
    for _, fields in _AUDIT.read(path, damages):
        if fields and (outcomes is None or fields["outcome"] in outcomes):
            yield AuditLine(**fields)


def read_instance(folder: MachineFolder, path: str, damages: Damages) -> SavedInstance | None:
    """A file that has just moved is no damage."""
    try:
        with _opened(path, LONGEST_RECORD, "8 MiB", buffering=0) as file:
            return folder.instance_in(_json(file.read()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, BadRecord) as error:
        _note(damages, path, None, why_unreadable(error))
        return None


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Stamp(path, 0, 0)  # Reading it will say why.
    return Stamp(path, status.st_size, status.st_mtime_ns)


def names_in(folder: Path, damages: Damages) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        damages[str(folder)] = Damage(folder, None, why_unreadable(error))
        return []


def why_unreadable(error: OSError | BadRecord) -> str:
    if isinstance(error, BadRecord):
        return error.reason.partition("; ")[0]
    return f"cannot be opened ({(error.strerror or 'no reason given').lower()})"


def _opened(path: str, most_bytes: int, limit: str, buffering: int) -> BinaryIO:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for a writer.
        raise BadRecord("is not a regular file")
    if status.st_size > most_bytes:
        raise BadRecord(f"is larger than the limit of {limit}")
    return open(path, "rb", buffering)


def _json(data: bytes) -> Any:
    try:
        return from_json(data.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        raise BadRecord("is not whole JSON in UTF-8") from None


def _skip_rest_of_line(file: BinaryIO, start: bytes) -> None:
    while start and not start.endswith(b"\n"):
        start = file.readline(LONGEST_RECORD)


def _fault(error: ValidationError) -> str:
    first = error.errors(include_url=False, include_input=False)[0]
    if first["type"] == "json_invalid":
        return "is half written" if "EOF while parsing" in first["msg"] else "is not JSON in UTF-8"
    if not first["loc"]:
        return "is not a JSON object"
    key = quoted(str(first["loc"][0]))
    return f"lacks {key}" if first["type"] == "missing" else f"has a wrong value for {key}"


def _note(damages: Damages, path: str, line: int | None, reason: str) -> None:
    known = damages.get(path)
    damages[path] = known._replace(more=known.more + 1) if known else Damage(Path(path), line, reason)
