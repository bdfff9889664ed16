"""The editor at the other end: what it can do, and what it has open."""

from pathlib import Path

from smllm_core.ide.workspace import Workspace
from smllm_lsp.client import Client
from smllm_lsp.connection import Connection
from smllm_lsp.documents import Buffer, path_of


class Editor:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.client, self.workspace = connection, Client(), Workspace()
        self.documents: dict[Path, Buffer] = {}

    def document(self, uri: str) -> Buffer | None:
        return self.documents.get(path_of(uri))

    def buffer(self, path: Path) -> Buffer | None:
        """The document that holds a file, which a symlink may have given another path."""
        opened = self.workspace.opened_as(path)
        return self.documents[opened] if opened else None

    def put(self, document: Buffer) -> None:
        self.documents[document.path] = document
        self.workspace.put(document.path, document.text, document.says_it_is_a_machine)

    def remove(self, document: Buffer) -> None:
        del self.documents[document.path]
        self.workspace.remove(document.path)
