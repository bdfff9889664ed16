"""A json param's schema, loaded as the runtime loads it. Nothing is ever fetched.

Most machines have no schema, so each step is imported where it is first needed.
"""

import time
from typing import TYPE_CHECKING

from smllm_core.files import Folder
from smllm_core.schema.faults import Refused, SchemaFault

if TYPE_CHECKING:
    from smllm_core.schema.documents import Documents
    from smllm_core.schema.graph import Subschema

__all__ = ["Schema", "SchemaFault", "load_schema"]

_SECONDS = 3.0  # For checking one value, or making one up.


class Schema:
    def __init__(self, documents: "Documents", root: "Subschema") -> None:
        self._documents, self._root = documents, root

    def shown(self) -> str:
        """The compact JSON that the agent reads."""
        from smllm_core.schema.bundle import bundle
        from smllm_core.schema.json_text import compact

        return compact(bundle(self._documents))

    def refusals(self, value: object) -> list[tuple[str, str]]:
        """Each way in which a value from `parse_json` fails: a JSON pointer (empty for the root), and the reason."""
        from smllm_core.schema.evaluation import refusals

        return refusals(self._root, value, time.monotonic() + _SECONDS)

    def sample(self) -> str | None:
        """The compact JSON of a small value that passes, if one can be made up."""
        from smllm_core.schema.json_text import compact
        from smllm_core.schema.sample_values import sample_values

        return next(map(compact, sample_values(self._root, time.monotonic() + _SECONDS)), None)


def load_schema(written: str | dict[str, object], folder: Folder | None) -> Schema | SchemaFault | None:
    """Loads a path relative to the folder, or an inline map. None when it needs a file and there is no folder."""
    from smllm_core.schema.documents import Documents
    from smllm_core.schema.graph import link

    try:
        documents = Documents(written, folder)
        root = link(documents)
    except Refused as refused:
        return refused.fault
    return Schema(documents, root) if root else None
