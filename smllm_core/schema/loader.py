"""A json param's schema, loaded from the machine file or from JSON files."""

from typing import NamedTuple

from smllm_core.files import Folder, Unreadable
from smllm_core.schema.json_text import JsonFault, Pointer, compact, parse_json
from smllm_core.syntax.source import Source, Span
from smllm_core.wording import quoted


class SchemaFault(NamedTuple):
    """Why a schema does not load: in a schema file at `span`, or else at `pointer` below the `schema` key."""

    message: str
    pointer: Pointer
    source: Source | None
    span: Span | None


class Schema:
    def __init__(self, root: object) -> None:
        self._root = root

    def shown(self) -> str:
        """The compact JSON that the agent reads."""
        return compact(self._root)


def load_schema(written: str | dict[str, object], folder: Folder | None) -> Schema | SchemaFault | None:
    """None when there is no folder, and the answer depends on a file."""
    if not isinstance(written, str):
        return Schema(written)
    if folder is None:
        return None
    source = folder.read(written)
    if isinstance(source, Unreadable):
        return SchemaFault(f"the schema {quoted(written)} {source.reason}", (), None, None)
    root = parse_json(source.text)
    if isinstance(root, JsonFault):
        return SchemaFault(f"the schema {quoted(written)} is not JSON: {root.reason}", (), source, root.span)
    return Schema(root)
