"""A saved session as JSON. `docs/sessions.md` describes the format."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, get_args

from smllm_core.engine.session import Instance, Session, Status
from smllm_core.sessions.audit import AuditEntry

VERSION = 1

_TEXT_OR_NULL = (str, type(None))
# The keys of each kind of object, in the order of the fields that they fill.
_SESSION = {"key": str, "folder": str, "config": _TEXT_OR_NULL, "instances": list, "audit": list}
_INSTANCE = {
    **dict.fromkeys(("id", "machine", "state"), str),
    "visits": dict,
    "status": str,
    **dict.fromkeys(("ref", "resumeState"), _TEXT_OR_NULL),
}
_ENTRY = {"time": str, "event": str, **dict.fromkeys(("machine", "instance", "from", "to", "refusal"), _TEXT_OR_NULL)}


class Saved(NamedTuple):
    session: Session
    folder: Path
    """Where the session started: its configs are looked for, and its commands run, there."""
    config: Path | None
    audit: tuple[AuditEntry, ...] = ()


class Unusable(Exception):
    """The message completes a sentence that starts with the file's name."""


def encode(saved: Saved) -> bytes:
    instances = [dict(zip(_INSTANCE, instance, strict=True)) for instance in saved.session.instances]
    audit = [dict(zip(_ENTRY, (entry.time.isoformat(), *entry[1:]), strict=True)) for entry in saved.audit]
    values = saved.session.key, str(saved.folder), saved.config and str(saved.config), instances, audit
    return json.dumps({"version": VERSION, **dict(zip(_SESSION, values, strict=True))}, indent=2).encode() + b"\n"


def decode(data: bytes) -> Saved:
    try:
        root = json.loads(data)
    except (ValueError, RecursionError):
        raise Unusable("is damaged: it is not JSON") from None
    if (version := _values(root, {"version": int})[0]) != VERSION:
        raise Unusable(f"has the format version {version}, but this smllm-lsp reads only version {VERSION}")
    key, folder, config, instances, audit = _values(root, _SESSION)
    session = Session(key, tuple(map(_instance, instances)))
    return Saved(session, Path(folder), Path(config) if config else None, tuple(map(_entry, audit)))


def _instance(data: object) -> Instance:
    instance = Instance(*_values(data, _INSTANCE))
    if instance.status not in get_args(Status):
        raise _damaged("status")
    if any(type(count) is not int for count in instance.visits.values()):
        raise _damaged("visits")
    return instance


def _entry(data: object) -> AuditEntry:
    time, *rest = _values(data, _ENTRY)
    try:
        return AuditEntry(datetime.fromisoformat(time).astimezone(UTC), *rest)
    except (ValueError, OverflowError):
        raise _damaged("time") from None


def _values(data: object, types: dict[str, Any]) -> list[Any]:
    values = []
    for key, expected in types.items():
        if not (isinstance(data, dict) and key in data and isinstance(data[key], expected)):
            raise _damaged(key)
        values.append(data[key])
    return values


def _damaged(key: str) -> Unusable:
    return Unusable(f"is damaged: `{key}` is missing, or holds a wrong value")
