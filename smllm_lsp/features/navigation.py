"""Definition, references and highlights."""

from lsprotocol import types as lsp

from smllm_core.findings import Location
from smllm_core.ide.names import Use, name_index
from smllm_core.syntax.source import Source, Span
from smllm_lsp.context import Context


def definition(context: Context, params: lsp.DefinitionParams) -> list[lsp.Location]:
    uses = _uses(context, params.position)
    if uses and (file := named_file(context, uses[0])):
        return [context.location(Location(file, Span(0, 0)))]
    # An event needs no declaration; then the states that handle it are all that defines it.
    found = [use for use in uses if use.defines] or [use for use in uses if _is_handler(use)]
    return [context.location(use.location) for use in found]


def references(context: Context, params: lsp.ReferenceParams) -> list[lsp.Location]:
    uses = _uses(context, params.position)
    return [context.location(use.location) for use in uses if params.context.include_declaration or not use.defines]


def highlights(context: Context, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
    kinds = {True: lsp.DocumentHighlightKind.Write, False: lsp.DocumentHighlightKind.Read}
    here = (use for use in _uses(context, params.position) if use.location.file == context.document.path)
    return [lsp.DocumentHighlight(context.location(use.location).range, kinds[use.defines]) for use in here]


def use_at(context: Context, position: lsp.Position) -> Use | None:
    offset = context.offset(position)
    return name_index(context.machine).at(offset) if context.machine and offset is not None else None


def named_file(context: Context, use: Use) -> Source | None:
    folder = context.machine and context.machine.folder
    file = folder.read(use.place.value) if folder and use.place and use.name.kind == "file" else None
    return file if isinstance(file, Source) else None


def _uses(context: Context, position: lsp.Position) -> list[Use]:
    use = use_at(context, position)
    return name_index(context.machine).uses_of(use.name) if context.machine and use else []


def _is_handler(use: Use) -> bool:
    return bool(use.name.kind == "event" and use.place and use.place.parent and use.place.parent.name == "on")
