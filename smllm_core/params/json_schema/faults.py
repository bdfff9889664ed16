"""Why a schema does not load."""

from typing import NamedTuple

from smllm_core.syntax.source import Source, Span


class SchemaFault(NamedTuple):
    """A fault at `span` in a schema file or, without a source, at `pointer` below the param's `schema` key."""

    message: str
    pointer: tuple[str | int, ...]
    source: Source | None
    span: Span | None


class BadSchema(Exception):
    def __init__(self, fault: SchemaFault) -> None:
        self.fault = fault
