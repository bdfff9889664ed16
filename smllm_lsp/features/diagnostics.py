"""Findings as diagnostics."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol import types as lsp

from smllm_core.findings import Finding, Location, ordered
from smllm_core.report.visible import visible
from smllm_core.runtime_rules import UNREADABLE_MACHINE
from smllm_lsp.connection import Connection
from smllm_lsp.context import Translator
from smllm_lsp.documents import Buffer
from smllm_lsp.workspace import Workspace

_MOST_SHOWN = 10_000
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "info": lsp.DiagnosticSeverity.Information,
}


class Publisher:
    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        self._workspace, self._connection = workspace, connection
        self._shown: set[Path] = set()
        self._implied_prompts: dict[Path, set[str]] = {}
        self._last_warning = ""

    def publish(self, document: Buffer) -> None:
        try:
            findings = self._workspace.findings(document)
            diagnostics = list(_diagnostics(Translator(self._workspace), document.path, findings or ()))
        except Exception:
            self._connection.log_bug("a check")
            findings = None
        if findings is None:
            self.clear(document)
        else:
            self._shown.add(document.path)
            self._refresh_hints(document)
            self._send(lsp.PublishDiagnosticsParams(document.uri, diagnostics, document.version))
            self._warn_of_settings(document)

    def clear(self, document: Buffer) -> None:
        self._implied_prompts.pop(document.path, None)
        if document.path in self._shown:
            self._shown.remove(document.path)
            self._send(lsp.PublishDiagnosticsParams(document.uri, []))

    def _refresh_hints(self, document: Buffer) -> None:
        """A client asks again after an edit, but cannot know that a prompt file which came or went matters."""
        workspace = self._workspace
        wanted = workspace.client.can("workspace.inlayHint.refreshSupport") and workspace.is_machine(document)
        if wanted and (machine := workspace.analysis(document.path).machine):
            implied = {name for name, state in machine.states.items() if machine.implied_prompt(state)}
            if implied != self._implied_prompts.get(document.path, implied):
                self._connection.send_request(lsp.WORKSPACE_INLAY_HINT_REFRESH)
            self._implied_prompts[document.path] = implied

    def _warn_of_settings(self, document: Buffer) -> None:
        """A `lint.toml` that is not open has no other way to show why it silences nothing."""
        for fault in self._workspace.bad_settings(document.path):
            text = visible(f"{fault.file} is not in use: {fault.message}")
            if fault.file not in self._workspace.documents and text != self._last_warning:
                self._last_warning = text
                self._connection.notify(lsp.WINDOW_SHOW_MESSAGE, lsp.ShowMessageParams(lsp.MessageType.Warning, text))

    def _send(self, params: lsp.PublishDiagnosticsParams) -> None:
        self._connection.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def _diagnostics(translator: Translator, path: Path, findings: Iterable[Finding]) -> Iterator[lsp.Diagnostic]:
    shown = ordered(finding for finding in findings if finding.file == path or finding.rule == UNREADABLE_MACHINE.code)
    if (left_out := len(shown) - _MOST_SHOWN) > 0:
        shown = sorted(shown, key=lambda finding: _SEVERITIES[finding.level])[:_MOST_SHOWN]
        start, message = lsp.Position(0, 0), f"{left_out:,} more findings are not shown; `smllm validate` lists them"
        yield lsp.Diagnostic(lsp.Range(start, start), message, _SEVERITIES["info"], source="smllm")
    for finding in shown:
        if finding.file == path:
            yield diagnostic(translator, finding)
        else:
            # A file that cannot be read has no buffer to show this in, so it goes on the config's entry.
            entries = (other.location for other in finding.related if other.location.file == path)
            yield from (_at(translator, finding, entry) for entry in entries)


def diagnostic(translator: Translator, finding: Finding) -> lsp.Diagnostic:
    shown = _at(translator, finding, finding.location)
    if finding.related and translator.client.can("textDocument.publishDiagnostics.relatedInformation"):
        shown.related_information = [
            lsp.DiagnosticRelatedInformation(translator.location(other.location), other.message)
            for other in finding.related
        ]
    return shown


def _at(translator: Translator, finding: Finding, location: Location) -> lsp.Diagnostic:
    within = translator.location(location).range
    return lsp.Diagnostic(within, visible(finding.text), _SEVERITIES[finding.level], finding.rule, source="smllm")
