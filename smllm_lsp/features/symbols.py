"""The outline, and workspace symbols."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types as lsp

from smllm_core.files import identity
from smllm_core.findings import Location
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices
from smllm_core.model.words import MACHINE_ENDING
from smllm_core.project.walk import walk
from smllm_core.report.visible import visible
from smllm_core.shape.place import Place
from smllm_core.syntax.source import Span
from smllm_core.wording import folded
from smllm_lsp.context import Context, Translator
from smllm_lsp.workspace import Workspace

_MOST_FOUND = 1000
_Kind = lsp.SymbolKind


class _Symbol(NamedTuple):
    place: Place[Any]
    kind: lsp.SymbolKind
    detail: str = ""
    children: tuple["_Symbol", ...] = ()

    @property
    def name(self) -> str:
        return visible(self.place.name) if self.place.name.strip() else '""'


def document_symbols(context: Context, _: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol | lsp.SymbolInformation]:
    symbols = list(_outline(context.machine)) if context.machine else []
    kinds = context.client.values("textDocument.documentSymbol.symbolKind.valueSet")
    if context.client.can("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        return [_nested(context, symbol, kinds) for symbol in symbols]
    flat = (
        (each, owner) for top in symbols for each, owner in [(top, None), *((one, top.name) for one in top.children)]
    )
    return [_information(context, symbol, symbol.place.extent, owner, kinds) for symbol, owner in flat]


def workspace_symbols(workspace: Workspace, params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
    workspace.look_again()
    opened = [document.path for document in workspace.documents.values() if workspace.is_machine(document)]
    saved = (
        path for root in sorted(workspace.roots) for path in walk(root).files if path.name.endswith(MACHINE_ENDING)
    )
    translator, kinds = Translator(workspace), workspace.client.values("workspace.symbol.symbolKind.valueSet")
    found = []
    paths: dict[str, Path] = {}
    for path in (*opened, *saved):
        paths.setdefault(identity(path), path)
    for path in paths.values():
        if machine := workspace.analysis(path).machine:
            owner = visible(machine.id.value) if machine.id else None
            matching = (symbol for symbol in _outline(machine) if _matches(params.query, symbol.name))
            found += [_information(translator, each, each.place.label.span, owner, kinds) for each in matching]
        if len(found) >= _MOST_FOUND:
            break
    return found[:_MOST_FOUND]


def _outline(machine: Machine) -> Iterator[_Symbol]:
    for event in machine.events.values():
        params = tuple(_Symbol(param.at, _Kind.Field) for param in event.params.values() if not param.at.through)
        yield _Symbol(event.at, _Kind.Event, "host event" if event.host else "event", params)
    for state in machine.states.values():
        ways = tuple(_Symbol(way.at, _Kind.Event, _targets(way)) for way in state.choices() if not way.at.through)
        yield _Symbol(state.at, _Kind.Class, ", ".join(machine.roles(state)), ways)


def _targets(choices: Choices) -> str:
    targets = dict.fromkeys(each.target.value for each in choices.transitions if each.target)
    return visible(f"→ {', '.join(targets)}") if targets else ""


def _matches(query: str, name: str) -> bool:
    """The query's letters are in the name, in order: clients filter and rank further."""
    letters = iter(folded(name))
    return all(letter in letters for letter in folded(query).replace(" ", ""))


def _nested(context: Context, symbol: _Symbol, kinds: list[int]) -> lsp.DocumentSymbol:
    whole, name = map(context.positions.range, (symbol.place.extent, symbol.place.label.span))
    children = [_nested(context, child, kinds) for child in symbol.children]
    return lsp.DocumentSymbol(symbol.name, _known(symbol.kind, kinds), whole, name, symbol.detail, children=children)


def _information(
    translator: Translator, symbol: _Symbol, span: Span, owner: str | None, kinds: list[int]
) -> lsp.SymbolInformation:
    location = translator.location(Location(symbol.place.document.source, span))
    return lsp.SymbolInformation(location, symbol.name, _known(symbol.kind, kinds), container_name=owner)


def _known(kind: lsp.SymbolKind, kinds: list[int]) -> lsp.SymbolKind:
    """`Event` came later than the other kinds that we use."""
    return _Kind.Method if kind == _Kind.Event and kind not in kinds else kind
