"""Has the client watch the disk, and follows what it reports."""

import os
from pathlib import Path

from lsprotocol import types as lsp

from smllm_lsp.connection import Connection
from smllm_lsp.documents import path_of
from smllm_lsp.workspace import Workspace

_CAPABILITY = "workspace.didChangeWatchedFiles"


class Watchers:
    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        self._workspace, self._connection = workspace, connection
        self._started = False
        self._considered: set[Path] = set()
        self._folders: set[Path] = set()

    def start(self) -> None:
        self._started = self._workspace.client.can(f"{_CAPABILITY}.dynamicRegistration")
        if self._started:
            self._register("roots", "**/*")  # A prompt file may have any name.

    def follow(self) -> None:
        """Watches the folders outside the roots from which a check has read."""
        if not (self._started and self._workspace.client.can(f"{_CAPABILITY}.relativePatternSupport")):
            return
        for path in self._workspace.seen() - self._considered:
            self._considered.add(path)
            folder = path if os.path.isdir(path) else path.parent
            is_covered = folder in self._folders or any(map(folder.is_relative_to, self._workspace.roots))
            if not is_covered and os.path.isdir(folder):
                self._folders.add(folder)
                self._register(folder.as_uri(), lsp.RelativePattern(folder.as_uri(), "*"))

    def changed(self, params: lsp.DidChangeWatchedFilesParams) -> None:
        seen = self._workspace.seen()
        concerned = seen.union(*(path.parents for path in seen))
        paths = (path_of(change.uri) for change in params.changes)
        if any(path in concerned or path.parent in seen for path in paths):
            self._workspace.look_again()

    def _register(self, name: str, pattern: str | lsp.RelativePattern) -> None:
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(pattern)])
        registration = lsp.Registration(name, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        self._connection.send_request(lsp.CLIENT_REGISTER_CAPABILITY, lsp.RegistrationParams([registration]))
