"""Keeps the client's diagnostics current. A proof takes its turn after everything else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lsprotocol import types as lsp

from smllm_core.checks.run import CheckRun
from smllm_core.explore.budget import Clock, Interrupted
from smllm_core.findings.finding import Finding
from smllm_core.ide.check_runs import is_checks_file
from smllm_core.report.visible import visible
from smllm_core.rules.suppression.settings import settings_for
from smllm_lsp.context import Translator
from smllm_lsp.editor import Editor
from smllm_lsp.features.diagnostics import diagnostics


class Publisher:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._workspace, self._inbox = editor, editor.workspace, editor.inbox
        self._checks = editor.workspace.checks
        self._sent: dict[Path, lsp.PublishDiagnosticsParams] = {}
        self._findings: dict[Path, list[Finding]] = {}
        """What the diagnostics that were sent were made from."""
        self._machines: dict[Path, list[Path]] = {}
        """Each shown file has the machines whose runs may have findings in it."""
        self._runs: dict[Path, CheckRun] = {}
        """By machine, the runs whose findings are shown."""
        self._misnamed: dict[Path, Finding] = {}
        self._unmarked: set[Path] = set()
        """The machines in which the last run marked nothing. Their diagnostics need not wait for the next."""
        self._implied_prompts: dict[Path, set[str]] = {}
        self._lacked_checks: dict[Path, bool] = {}
        self._last_warning = ""

    def publish_stale(self) -> None:
        shown = self._workspace.shown()
        self._publish_misnamed(self._workspace.misnamed_checks(shown))
        self._machines = {path: self._checks.machines_of(path) for path in shown if path not in self._misnamed}
        needed = {machine for machines in self._machines.values() for machine in machines}
        self._runs = {
            one: run for one, run in self._runs.items() if one in needed and self._checks.is_current(one, run)
        }
        for path in self._sent.keys() - shown - self._misnamed.keys():
            self._clear(path)
        for path in self._machines:
            if self._inbox.has_edit():
                return
            if self._is_stale(path):
                with self._logging_bugs():
                    self._check(path)

    def continue_proofs(self) -> None:
        """Works until all is proved, or a message arrives."""
        clock = Clock(lambda _: not self._inbox.is_empty())
        for machine, run in list(self._runs.items()):
            if not self._inbox.is_empty():
                return
            with self._logging_bugs(), suppress(Interrupted):
                if not run.is_finished:
                    run.finish(clock)
                    self._publish_progress({machine})
                if self._checks.explain(run, clock):
                    self._refresh_lenses()

    def _publish_misnamed(self, misnamed: dict[Path, Finding]) -> None:
        for path in self._misnamed.keys() - misnamed.keys():
            self._clear(path)
        self._misnamed = misnamed
        for path, finding in misnamed.items():
            self._send(path, [finding], only_if_changed=True)

    def _is_stale(self, path: Path) -> bool:
        document, sent = self._editor.documents.get(path), self._sent.get(path)
        return self._workspace.is_stale(path) or bool(sent and sent.version != (document and document.version))

    def _check(self, path: Path) -> None:
        if self._workspace.findings(path) is None:
            self._clear(path)
        elif path in self._unmarked:
            self._publish(path)
            self._publish_progress(self._prove_quickly(path))
        else:
            advanced = self._prove_quickly(path)
            self._publish(path)
            self._publish_progress(advanced, but=path)

    def _prove_quickly(self, path: Path) -> set[Path]:
        """Gives the machines whose runs had work left."""
        runs = {machine: self._checks.run(machine) for machine in self._machines[path]}
        self._runs |= runs
        unfinished = [machine for machine, run in runs.items() if not run.is_finished]
        clock = self._editor.quick_clock()
        with suppress(Interrupted):
            for machine in unfinished:
                runs[machine].finish(clock)
        return set(unfinished)

    def _publish_progress(self, advanced: set[Path], but: Path | None = None) -> None:
        """A file of several machines waits for the last, so that the work stays linear."""
        for path, machines in self._machines.items() if advanced else ():
            if path == but or advanced.isdisjoint(machines) or self._workspace.is_stale(path):
                continue
            if len(machines) == 1 or self._checks.is_finished(path):
                self._publish(path, only_if_changed=path in machines)

    def _publish(self, path: Path, only_if_changed: bool = False) -> None:
        findings = [*(self._workspace.findings(path) or ()), *self._of_checks(path)]
        if not (only_if_changed and findings == self._findings.get(path)):
            self._send(path, findings, only_if_changed)
        if path not in self._editor.documents:
            return
        if self._workspace.is_machine(path):
            self._refresh_hints(path)
            self._warn_of_settings(path)
            if self._lacked_checks.get(path, lacks := self._workspace.lacks_checks(path)) != lacks:
                self._refresh_lenses()
            self._lacked_checks[path] = lacks
        elif is_checks_file(path):
            self._refresh_lenses()

    def _refresh_lenses(self) -> None:
        if self._editor.client.can("workspace.codeLens.refreshSupport"):
            self._editor.connection.ask(lsp.WORKSPACE_CODE_LENS_REFRESH)

    def _send(self, path: Path, findings: list[Finding], only_if_changed: bool) -> None:
        document, translator = self._editor.documents.get(path), Translator(self._editor)
        found = list(diagnostics(translator, path, findings))
        params = lsp.PublishDiagnosticsParams(translator.uri(path), found, document.version if document else None)
        is_in_sight = document or self._workspace.is_followed(path)
        if not (is_in_sight or found):
            self._clear(path)
        elif (is_in_sight and not only_if_changed) or params != self._sent.get(path):
            if (earlier := self._sent.get(path)) and earlier.uri != params.uri:
                self._clear(path)
            self._sent[path], self._findings[path] = params, findings
            self._editor.connection.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _of_checks(self, path: Path) -> list[Finding]:
        machines = self._machines[path]
        if not (machines and all(machine in self._runs for machine in machines)):
            return []
        findings = self._checks.findings(path)
        if path in machines:
            is_marked = any(other.marked for finding in findings for other in finding.related)
            (self._unmarked.discard if is_marked else self._unmarked.add)(path)
        return findings

    def _clear(self, path: Path) -> None:
        self._findings.pop(path, None)
        self._implied_prompts.pop(path, None)
        self._lacked_checks.pop(path, None)
        if sent := self._sent.pop(path, None):
            self._editor.connection.notify(
                lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, lsp.PublishDiagnosticsParams(sent.uri, [])
            )

    def _refresh_hints(self, path: Path) -> None:
        """A client asks again after an edit, but cannot know that a prompt file which came or went matters."""
        wanted = self._editor.client.can("workspace.inlayHint.refreshSupport")
        if wanted and (machine := self._workspace.analysis(path).machine):
            implied = {name for name, state in machine.states.items() if machine.implied_prompt(state)}
            if implied != self._implied_prompts.get(path, implied):
                self._editor.connection.ask(lsp.WORKSPACE_INLAY_HINT_REFRESH)
            self._implied_prompts[path] = implied

    def _warn_of_settings(self, path: Path) -> None:
        """A `lint.toml` that is not open has no other way to show why it silences nothing."""
        if path.is_absolute() and (fault := settings_for(path.parent, self._workspace.files).fault):
            text = visible(f"{fault.file} is not in use: {fault.message}")
            if fault.file not in self._editor.documents and text != self._last_warning:
                self._last_warning = text
                self._editor.connection.tell(lsp.MessageType.Warning, text)

    @contextmanager
    def _logging_bugs(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except Exception:
            self._runs.clear()
            self._editor.connection.log_bug("a check")
