"""The open documents, and what is known about them until one of the files that it rests on changes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from smllm_core.analysis import Analysis, analyse, analyse_file, unreadable
from smllm_core.files import Files, Unreadable, from_text, identity
from smllm_core.findings import Finding
from smllm_core.project.check import assemble, listed_files
from smllm_core.project.config import read_config
from smllm_core.project.discovery import configs_about
from smllm_core.project.settings import SETTINGS, settings_faults, settings_for
from smllm_core.syntax import tree
from smllm_lsp.client import Client
from smllm_lsp.documents import Buffer, path_of

T = TypeVar("T")


class _Result(NamedTuple, Generic[T]):
    value: T
    looks: list[Files]


class Workspace:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.roots: set[Path] = set()
        self.documents: dict[Path, Buffer] = {}
        self._analyses: dict[Path, _Result[Analysis]] = {}
        self._findings: dict[Path, _Result[list[Finding] | None]] = {}
        self._trees: dict[Path, tree.Document] = {}
        """Each open document's last version without a syntax error, from which the next is read faster."""

    def document(self, uri: str) -> Buffer | None:
        return self.documents.get(path_of(uri))

    def buffer(self, path: Path) -> Buffer | None:
        """The document that holds a file, which a symlink may have given another path."""
        if path in self.documents:
            return self.documents[path]
        real = Path(identity(path))
        return next((document for document in self.documents.values() if document.real_path == real), None)

    def files(self) -> Files:
        opened = [document for document in self.documents.values() if document.on_disk]
        return Files({each.real_path: each.text for each in opened} | {each.path: each.text for each in opened})

    # Changes

    def put(self, document: Buffer) -> None:
        self.documents.pop(document.path, None)
        self.documents[document.path] = document
        self._forget(lambda path, look: path == document.path or document.real_path in look.real.values())

    def remove(self, document: Buffer) -> None:
        del self.documents[document.path]
        self._trees.pop(document.path, None)
        self._forget(lambda path, _: path not in self.documents)
        self.look_again()

    def look_again(self) -> None:
        """Forgets what the disk no longer bears out."""
        now = self.files()
        self._forget(lambda _, look: not look.agrees_with(now))

    def seen(self) -> set[Path]:
        """Every file and folder that a result rests on."""
        known: list[_Result[Any]] = [*self._analyses.values(), *self._findings.values()]
        return {path for each in known for look in each.looks for path in (*look.seen, *look.real.values())}

    def unchecked(self) -> list[Buffer]:
        """The documents whose diagnostics are due, the one that changed last first."""
        return [document for path, document in reversed(self.documents.items()) if path not in self._findings]

    def _forget(self, is_stale: Callable[[Path, Files], bool]) -> None:
        stores: list[dict[Path, _Result[Any]]] = [self._analyses, self._findings]
        for store in stores:
            for path in [path for path, known in store.items() if any(is_stale(path, look) for look in known.looks)]:
                del store[path]

    # Results

    def analysis(self, path: Path) -> Analysis:
        if path not in self._analyses:
            files, earlier = self.files(), self._trees.get(path)
            analysis = analyse_file(path, files, earlier) if path.is_absolute() else _without_disk(self.documents[path])
            if analysis.parses and path in self.documents:
                self._trees[path] = analysis.document
            self._analyses[path] = _Result(analysis, [files])
        return self._analyses[path].value

    def bad_settings(self, path: Path) -> list[Finding]:
        """The fault of a `lint.toml` that the machine's analysis had to do without."""
        return settings_faults(self._analyses[path].looks[0]) if path in self._analyses else []

    def is_machine(self, document: Buffer) -> bool:
        return document.says_it_is_a_machine or (
            self.findings(document) is not None and document.path.suffix != ".toml"
        )

    def findings(self, document: Buffer) -> list[Finding] | None:
        """What `validate` says of the document and its project; None when the document is not ours to check."""
        if document.path not in self._findings:
            # Entered first, so that a check which raises is not tried again and again.
            known = self._findings[document.path] = _Result(None, [self.files()])
            self._findings[document.path] = known._replace(value=self._check(document, known.looks))
        return self._findings[document.path].value

    def _check(self, document: Buffer, looks: list[Files]) -> list[Finding] | None:
        files, path = looks[0], document.path
        if path.parts[-2:] == SETTINGS.parts:
            fault = settings_for(path.parent.parent, files).fault
            return [fault] if fault else []
        paths = configs_about(path, files) if document.on_disk else []
        configs = [read_config(config, files) for config in paths]
        machines = listed_files(configs)
        in_project = path in paths or path in machines
        if not (in_project or document.says_it_is_a_machine):
            return None
        analyses = {machine: self.analysis(machine) for machine in (machines if in_project else [path])}
        looks += (look for machine in analyses for look in self._analyses[machine].looks)
        findings = assemble(configs, analyses, files).findings if in_project else []
        return [*findings, *analyses[path].findings] if path in analyses else findings


def _without_disk(document: Buffer) -> Analysis:
    source = from_text(document.path, document.text)
    return unreadable(document.path, source) if isinstance(source, Unreadable) else analyse(source, None)
