"""Code lenses: how often each state is used, each check's result, and ways to the panel in editors that have one."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from smllm_core.ide.names import name_index
from smllm_core.ide.uses import Name
from smllm_core.ide.verdicts import standings
from smllm_lsp.context import Context

SHOW_REFERENCES = "smllm.showReferences"
SHOW_DIAGRAM = "smllm.showDiagram"
SHOW_WALK = "smllm.showWalk"


def lenses(context: Context, _: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    if context.is_checks:
        return list(_of_checks(context))
    if not (machine := context.machine):
        return []
    found, uri, index = [], context.document.uri, name_index(machine)
    if (states := machine.at.get("states")) and context.client.offers_command(SHOW_DIAGRAM):
        command = lsp.Command("Show diagram", SHOW_DIAGRAM, arguments=[uri])
        found.append(lsp.CodeLens(context.positions.range(states.label.span), command))
    clickable = context.client.offers_command(SHOW_REFERENCES)
    for state in machine.states.values():
        uses = [use for use in index.uses_of(Name("state", state.name)) if not use.defines]
        name = context.positions.range(state.at.label.span)
        # A lens needs a command to have a title; an empty one shows as plain text.
        command = lsp.Command(f"{len(uses)} use{'s' * (len(uses) != 1)}", "")
        if clickable and uses:
            command.command = SHOW_REFERENCES
            command.arguments = [uri, name.start, [context.location(use.location) for use in uses]]
        found.append(lsp.CodeLens(name, command))
    return found


def _of_checks(context: Context) -> Iterator[lsp.CodeLens]:
    for check in standings(context.workspace.check_run(context.machine_path).so_far()):
        name = context.positions.range(check.at.label.span)
        yield lsp.CodeLens(name, lsp.Command(check.title, ""))
        if check.turns and context.client.offers_command(SHOW_WALK):
            title = "Show the way" if check.kind == "gate" else "Show the walk"
            arguments = [context.uri(context.machine_path), check.steps()]
            yield lsp.CodeLens(name, lsp.Command(title, SHOW_WALK, arguments=arguments))
