"""What a feature works with: one open machine, and the means to speak of it in the protocol's terms."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from lsprotocol import types as lsp

from smllm_core.analysis import Analysis
from smllm_core.findings import Edit, Location
from smllm_core.model.machine import Machine
from smllm_core.syntax.source import Source, Span
from smllm_lsp.documents import Buffer
from smllm_lsp.positions import Positions
from smllm_lsp.workspace import Workspace

_Change = lsp.TextDocumentEdit | lsp.CreateFile | lsp.RenameFile


class Translator:
    """Turns places in any file into the protocol's, with URIs in the client's own spelling."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.client = workspace, workspace.client
        self._positions: dict[Source, Positions] = {}

    def uri(self, path: Path) -> str:
        document = self.workspace.buffer(path)
        return document.uri if document else path.as_uri()

    def location(self, location: Location) -> lsp.Location:
        source = location.source
        return lsp.Location(self.uri(source.path), self.range_in(source, location.span or source.line_span(1)))

    def range_in(self, source: Source, span: Span) -> lsp.Range:
        if source not in self._positions:
            is_open = self.workspace.buffer(source.path) is not None
            self._positions[source] = Positions(source, self.client.encoding, counts_bom=is_open)
        return self._positions[source].range(span)

    def workspace_edit(
        self,
        edits: Mapping[Source, Iterable[Edit]],
        operations: Iterable[lsp.CreateFile | lsp.RenameFile] = (),
    ) -> lsp.WorkspaceEdit:
        """Files are created before the text edits, and renamed after them."""
        texts = {
            source.path: [lsp.TextEdit(self.range_in(source, edit.span), edit.text) for edit in each]
            for source, each in edits.items()
        }
        changes: list[_Change] = list(operations)
        if not (changes or self.client.can("workspace.workspaceEdit.documentChanges")):
            return lsp.WorkspaceEdit(changes={self.uri(path): each for path, each in texts.items()})
        for path, each in texts.items():
            document = self.workspace.buffer(path)
            name = lsp.OptionalVersionedTextDocumentIdentifier(self.uri(path), document.version if document else None)
            changes.append(lsp.TextDocumentEdit(name, each))
        changes.sort(key=lambda change: isinstance(change, lsp.RenameFile))
        return lsp.WorkspaceEdit(document_changes=changes)


class Context(Translator):
    def __init__(self, workspace: Workspace, document: Buffer) -> None:
        super().__init__(workspace)
        self.document = document
        self.positions = document.positions

    @property
    def analysis(self) -> Analysis:
        return self.workspace.analysis(self.document.path)

    @property
    def machine(self) -> Machine | None:
        return self.analysis.machine

    def offset(self, position: lsp.Position) -> int | None:
        """None past the last line."""
        return self.positions.offset(position) if self.positions.has_line(position.line) else None
