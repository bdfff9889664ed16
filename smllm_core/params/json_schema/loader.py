"""A json param's schema, loaded as the runtime loads it. Nothing is ever fetched."""

import json
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from smllm_core.params.json_schema.documents import (
    BadSchema,
    SchemaDocument,
    SchemaDocuments,
    SchemaFault,
    file_references,
)
from smllm_core.params.json_schema.graph import Subschema, Subschemas, link
from smllm_core.params.json_schema.json_text import Pointer, compact
from smllm_core.params.json_schema.sample_values import sample_values
from smllm_core.params.json_schema.validator import Validator
from smllm_core.system.files import Excerpt, Files, Folder

__all__ = ["Schema", "SchemaFault", "SchemaLoader", "load_all"]

_MOST_REMEMBERED, _LONGEST_REMEMBERED = 256, 2000


class Schema:
    def __init__(self, documents: SchemaDocuments, root: Subschema, linked: Subschemas) -> None:
        self._documents, self.root, self._linked = documents, root, linked
        self.validator = Validator(documents, root, linked)
        self._passed: set[str] = set()
        """Small values that have passed. Scenarios and searches give the same ones after each edit."""

    @property
    def documents(self) -> list[SchemaDocument]:
        return self._documents.all

    def references_by_path(self) -> Iterator[tuple[SchemaDocument, Pointer, str]]:
        """Each `$ref` that names a file by its path: its document, its place there, and its text."""
        return self._documents.references_by_path()

    def holds(self, text: str) -> bool:
        """Whether the agent would read this text in it."""
        return any(document.holds(text) for document in self._documents.all)

    def shown(self) -> str:
        """The compact JSON that the agent reads."""
        return compact(self._documents.bundled())

    def refusals(self, value: object) -> list[tuple[str, str]]:
        """Each way in which a value from `parse_json` fails: a JSON pointer (empty for the root), and the reason."""
        if (written := repr(value)) in self._passed:
            return []
        refusals = self.validator.refusals(value)
        if not refusals and len(written) <= _LONGEST_REMEMBERED and len(self._passed) < _MOST_REMEMBERED:
            self._passed.add(written)
        return refusals

    def sample(self) -> str | None:
        """The compact JSON of a small value that passes, if one can be made up."""
        return self._sample

    @cached_property
    def _sample(self) -> str | None:
        return next(map(compact, sample_values(self.root, self.validator)), None)


class SchemaLoader:
    """Loads one machine's schemas. Many params may each refer to a part of one large file, which is loaded once."""

    def __init__(self, folder: Folder | None) -> None:
        self._folder = folder
        self._by_files: dict[str, Schema | SchemaFault | None] = {}

    def load(self, written: str | dict[str, object]) -> Schema | SchemaFault | None:
        """A path relative to the folder, or an inline map. None when it needs a file and there is no folder."""
        loaded = files = None
        with suppress(BadSchema):  # The load below says why.
            files = file_references(written)
        if files:
            if (key := repr(files)) not in self._by_files:
                self._by_files[key] = self._load(files, None)
            loaded = self._by_files[key]
        if isinstance(loaded, SchemaFault):
            return loaded if loaded.source else self._load(written, None)
        return self._load(written, loaded)

    def _load(self, written: str | dict[str, object], loaded: Schema | None) -> Schema | SchemaFault | None:
        linked: Subschemas = ChainMap({}, loaded._linked) if loaded else {}
        try:
            documents = SchemaDocuments(written, self._folder, loaded._documents if loaded else None)
            root = link(documents, linked)
        except BadSchema as refused:
            return refused.fault
        return Schema(documents, root, linked) if root else None


def load_all(
    written: list[str | dict[str, object]], machine: Path, files: Files | None
) -> list[Schema | SchemaFault | None]:
    """A machine's schemas. Its next version gets the same ones, if it writes them alike and their files stand."""
    if not (files and written):
        return list(map(SchemaLoader(None).load, written))
    return files.carried_over(_load_beside, Excerpt(machine, json.dumps(written)))


def _load_beside(schemas: Excerpt, files: Files) -> list[Schema | SchemaFault | None]:
    return list(map(SchemaLoader(Folder(files, schemas.path.parent)).load, json.loads(schemas.text)))
