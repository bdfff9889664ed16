"""A schema's documents as the one schema that the agent reads."""

from collections import Counter
from urllib.parse import quote

from smllm_core.params.json_schema.documents import SchemaDocument, SchemaDocuments
from smllm_core.params.json_schema.drafts import Draft
from smllm_core.params.json_schema.json_text import Pointer


def bundle(documents: SchemaDocuments) -> object:
    first = documents.all[0]
    if len(documents.all) == 1:
        return first.root
    names = _names(documents.all)
    ids = {document: document.id or f"urn:smllm:schema:{quote(name)}" for document, name in names.items()}

    def with_ids(value: object, document: SchemaDocument, pointer: Pointer) -> object:
        if isinstance(value, list):
            return [with_ids(item, document, (*pointer, index)) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        copy = {key: with_ids(entry, document, (*pointer, key)) for key, entry in value.items()}
        if target := documents.targets.get((document, pointer)):
            copy["$ref"] = ids[target] + "".join(value["$ref"].partition("#")[1:])
        return copy

    def embedded(document: SchemaDocument) -> dict[str, object]:
        root = with_ids(document.root, document, ())
        keywords = root if isinstance(root, dict) else {"allOf": [root]}
        head = {"$schema": document.draft.value, "$id": ids[document]}
        return head | keywords | head

    definitions = {name: embedded(document) for document, name in names.items()}
    return {"$schema": Draft.V2020.value, "$ref": ids[first], "$defs": definitions}


def _names(documents: list[SchemaDocument]) -> dict[SchemaDocument, str]:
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
