"""The documents of one schema: the one that a param names, and the files that `$ref`s lead to."""

import os
import re
from collections import ChainMap, Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from smllm_core.base.spelling import Speller
from smllm_core.base.wording import quoted
from smllm_core.params.json_schema.json_text import MAX_DEPTH, JsonFault, Pointer, compact, locate, parse_json
from smllm_core.params.json_schema.keywords import NAMED, Dialect
from smllm_core.syntax.source import Source, Span
from smllm_core.system.files import Folder, Unreadable, real_path

_DATA = ("enum", "const", "default", "examples")
_parse = lru_cache(maxsize=16)(parse_json)


class SchemaFault(NamedTuple):
    """A fault at `span` in a schema file or, without a source, at `pointer` below the param's `schema` key."""

    message: str
    pointer: tuple[str | int, ...]
    source: Source | None
    span: Span | None


class BadSchema(Exception):
    def __init__(self, fault: SchemaFault) -> None:
        self.fault = fault


class SchemaDocument:
    """A schema file, by the name that the author gave it, or the inline schema, which has no source."""

    def __init__(self, name: str, source: Source | None, root: object, draft: Dialect) -> None:
        self.name = name
        self.source = source
        self.root = root
        self.draft = draft
        self._spellers: dict[Pointer, Speller] = {}
        self._held: dict[str, bool] = {}

    @property
    def id(self) -> str | None:
        """The document's `$id` counts only if it is absolute."""
        written = self.root.get("$id") if isinstance(self.root, dict) else None
        return written.removesuffix("#") if isinstance(written, str) and _is_absolute(written) else None

    def nearest(self, pointer: Pointer, names: Iterable[str], word: str) -> str | None:
        """Finds the name that a word misspells, among those at one place, which many schemas may ask about."""
        if pointer not in self._spellers:
            self._spellers[pointer] = Speller(names)
        return self._spellers[pointer].nearest(word)

    def holds(self, text: str) -> bool:
        if text not in self._held:
            self._held[text] = text in self._compact
        return self._held[text]

    @cached_property
    def _compact(self) -> str:
        return compact(self.root)

    def refuse(self, pointer: Pointer, problem: str, *, key: bool = False) -> BadSchema:
        if self.source is None:
            return BadSchema(SchemaFault(f"in the schema, {problem}", pointer, None, None))
        span = locate(self.source.text, pointer, key=key)
        return BadSchema(SchemaFault(f"in the schema {quoted(self.name)}, {problem}", pointer, self.source, span))


class SchemaDocuments:
    """Loads each file once, breadth first: all that one file names, before any that those name.

    It reads no file that is in `loaded`: the documents of an inline schema's `file_references`.
    """

    def __init__(
        self, written: str | dict[str, object], folder: Folder | None, loaded: "SchemaDocuments | None"
    ) -> None:
        self.all: list[SchemaDocument] = []
        # Where each `$ref` to a document leads, by the place of the object that holds it.
        self.targets: ChainMap[tuple[SchemaDocument, Pointer], SchemaDocument] = (
            loaded.targets.new_child() if loaded else ChainMap()
        )
        self.by_id: dict[str, SchemaDocument] = loaded.by_id if loaded else {}
        # False when a file is needed, but the machine has no place on disk.
        self.complete = True
        self._by_path: dict[Path, SchemaDocument] = loaded._by_path if loaded else {}
        self._folder = folder
        self._pending: deque[SchemaDocument] = deque()

        if not isinstance(written, str):
            self._add(SchemaDocument("inline", None, written, Dialect.V2020))
            self.all += loaded.all[1:] if loaded else ()
        elif isinstance(failed := self._open(written, None), Unreadable):
            raise BadSchema(
                SchemaFault(f"the schema {quoted(written)} {_why_unreadable(written, failed)}", (), None, None)
            )
        while self._pending:
            document = self._pending.popleft()
            for pointer, address in _references(document, document.root, ()):
                if target := self._follow(document, pointer, address):
                    self.targets[document, pointer] = target

    def references_by_path(self) -> Iterator[tuple[SchemaDocument, Pointer, str]]:
        own = set(self.all)
        for document, pointer in (place for place in self.targets if place[0] in own):
            holder: Any = document.root
            for step in pointer:
                holder = holder[step]
            if not _is_absolute(holder["$ref"]):
                yield document, (*pointer, "$ref"), holder["$ref"]

    def bundled(self) -> object:
        """Joins the documents into the one schema that the agent reads."""
        first = self.all[0]
        if len(self.all) == 1:
            return first.root
        names = _unique_names(self.all)
        ids = {document: document.id or f"urn:smllm:schema:{quote(name)}" for document, name in names.items()}
        definitions = {name: self.with_ids(document, ids) for document, name in names.items()}
        return {"$schema": Dialect.V2020.value, "$ref": ids[first], "$defs": definitions}

    def with_ids(self, document: SchemaDocument, ids: dict[SchemaDocument, str]) -> dict[str, object]:
        """Copies a document so that it states its draft and its id, and refers to the others by theirs."""

        def copied(value: object, pointer: Pointer) -> object:
            if isinstance(value, list):
                return [copied(item, (*pointer, index)) for index, item in enumerate(value)]
            if not isinstance(value, dict):
                return value
            copy = {key: copied(entry, (*pointer, key)) for key, entry in value.items()}
            if target := self.targets.get((document, pointer)):
                copy["$ref"] = ids[target] + "".join(value["$ref"].partition("#")[1:])
            return copy

        root = copied(document.root, ())
        keywords = root if isinstance(root, dict) else {"allOf": [root]}
        head = {"$schema": document.draft.value, "$id": ids[document]}
        return head | keywords | head

    def _follow(self, holder: SchemaDocument, pointer: Pointer, address: str) -> SchemaDocument | None:
        if not _is_absolute(address):
            target = self._open(address, holder)
            if isinstance(target, Unreadable):
                raise holder.refuse((*pointer, "$ref"), f"`$ref` names {quoted(address)}, which {target.reason}")
            return target
        if address not in self.by_id and self.complete:
            raise holder.refuse(
                (*pointer, "$ref"),
                f"`$ref` names {quoted(address)}, which is the `$id` of no file loaded so far, and smllm fetches "
                "nothing; save that schema as a file, and name it by its relative path",
            )
        return self.by_id.get(address)

    def _open(self, name: str, holder: SchemaDocument | None) -> SchemaDocument | Unreadable | None:
        if self._folder is None:
            self.complete = False
            return None
        beside = holder.source.path.parent if holder and holder.source else self._folder.path
        source = self._folder.files.read(Path(os.path.normpath(beside / name)))
        if isinstance(source, Unreadable):
            return source
        if (identity := self._folder.files.derived(real_path, source.path)) not in self._by_path:
            root = _parse(source.bom + source.text)
            if isinstance(root, JsonFault):
                raise BadSchema(_not_json(name, source, root))
            self._by_path[identity] = self._add(
                SchemaDocument(name, source, root, holder.draft if holder else Dialect.V2020)
            )
        return self._by_path[identity]

    def _add(self, document: SchemaDocument) -> SchemaDocument:
        if isinstance(document.root, dict) and "$schema" in document.root:
            uri = document.root["$schema"]
            if not (draft := Dialect.named(uri)):
                raise document.refuse(
                    ("$schema",),
                    f"`$schema` is {quoted(uri if isinstance(uri, str) else compact(uri))}, a draft that smllm does "
                    f"not read; write `{Dialect.V2020.value}` or `{Dialect.V07.value}`",
                )
            document.draft = draft
        if document.id:
            self.by_id.setdefault(document.id, document)
        self.all.append(document)
        self._pending.append(document)
        return document


def file_references(written: str | dict[str, object]) -> dict[str, object] | None:
    """A schema that only names the files of an inline one, if they load the same for both."""
    if isinstance(written, str) or "$id" in written or "$dynamicAnchor" in compact(written):
        return None
    references = _references(SchemaDocument("inline", None, written, Dialect.V2020), written, ())
    named = [{"$ref": address} for address in dict.fromkeys(address for _, address in references)]
    return {"$schema": written.get("$schema", Dialect.V2020.value), "allOf": named} if named else None


def _is_absolute(address: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", address))


def _references(
    document: SchemaDocument, value: object, pointer: Pointer, names: bool = False
) -> Iterator[tuple[Pointer, str]]:
    """Each `$ref` to a document, under unknown keywords too. With `names`, the value's keys are no keywords."""
    if not isinstance(value, dict | list):
        return
    if len(pointer) >= MAX_DEPTH:
        raise document.refuse(pointer, f"values nest more than {MAX_DEPTH} levels deep; move some to `$defs`")
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _references(document, item, (*pointer, index))
        return
    reference = value.get("$ref")
    if not names and isinstance(reference, str) and (address := reference.partition("#")[0]):
        yield pointer, address
    for key, entry in value.items():
        if names or key not in _DATA:
            yield from _references(document, entry, (*pointer, key), not names and key in NAMED)


def _unique_names(documents: list[SchemaDocument]) -> dict[SchemaDocument, str]:
    """Each document's file name, with `-2`, `-3` and so on after one that is taken."""
    by_name: dict[str, SchemaDocument] = {}
    uses: Counter[str] = Counter()
    for document in documents:
        name = plain = document.source.path.name if document.source else document.name
        while name in by_name:
            uses[plain] += 1
            name = f"{plain}-{uses[plain] + 1}"
        by_name[name] = document
    return {document: name for name, document in by_name.items()}


def _why_unreadable(written: str, failed: Unreadable) -> str:
    if written.lstrip().startswith("{"):
        return "is read as a path, because it is a string; write the schema as a map, without the quotes or the `|`"
    if "://" in written:
        return "is read as a path, and smllm fetches nothing; save the schema as a file, and name that"
    if failed.missing and "#" in written:
        return "does not exist; to use a part of a file, write `schema: { $ref: 'FILE#/POINTER' }`"
    return failed.reason


def _not_json(name: str, source: Source, fault: JsonFault) -> SchemaFault:
    reason = fault.reason
    if name.endswith((".yaml", ".yml")):
        reason = "smllm reads no YAML schema file; convert it to JSON, or write it as a map in the machine file"
    span = Span(0, 0) if source.bom else fault.span
    return SchemaFault(f"the schema {quoted(name)} is not JSON: {reason}", (), source, span)
