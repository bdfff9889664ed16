"""The two drafts of JSON Schema that the runtime reads."""

import re
from collections.abc import Iterator
from enum import Enum

from smllm_core.params.json_schema.json_text import Pointer

# Keywords that hold schemas under names of the author's choosing.
NAMED = frozenset({"properties", "patternProperties", "definitions", "dependencies", "$defs", "dependentSchemas"})
_LISTED = frozenset({"allOf", "anyOf", "oneOf", "prefixItems"})
_IN_BOTH = {
    *("properties", "patternProperties", "additionalProperties", "propertyNames", "dependencies", "definitions"),
    *("items", "contains", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
_ONLY_07 = {"additionalItems"}
_ONLY_2020 = {
    *("$defs", "dependentSchemas", "prefixItems", "unevaluatedItems", "unevaluatedProperties", "contentSchema"),
    *("$anchor", "$dynamicAnchor", "$dynamicRef", "dependentRequired", "minContains", "maxContains"),
}
APPLICATORS = {*_IN_BOTH, *_ONLY_07, *NAMED, *_LISTED, "unevaluatedItems", "unevaluatedProperties", "contentSchema"}


class Draft(Enum):
    V07 = "http://json-schema.org/draft-07/schema#"
    V2020 = "https://json-schema.org/draft/2020-12/schema"

    @classmethod
    def named(cls, uri: object) -> "Draft | None":
        found = isinstance(uri, str) and re.fullmatch(r"https?://json-schema\.org/draft(-07|/2020-12)/schema#?", uri)
        return (cls.V07 if found[1] == "-07" else cls.V2020) if found else None

    def ignores(self, keyword: str) -> bool:
        """Whether the keyword belongs to the other draft only."""
        return keyword in (_ONLY_2020 if self is Draft.V07 else _ONLY_07)

    def subschemas(self, keyword: str, value: object) -> Iterator[tuple[Pointer, object]]:
        """What stands in a keyword's value where a schema should, each with the way there."""
        if keyword not in APPLICATORS or self.ignores(keyword):
            return
        if keyword in NAMED:
            for name, entry in value.items() if isinstance(value, dict) else ():
                if not (keyword == "dependencies" and isinstance(entry, list)):
                    yield (keyword, name), entry
        elif keyword in _LISTED or (keyword == "items" and isinstance(value, list)):
            yield from (((keyword, i), item) for i, item in enumerate(value if isinstance(value, list) else ()))
        else:
            yield (keyword,), value
