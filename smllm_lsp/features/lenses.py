"""Code lenses: how often each state is used, and a way to the diagram in editors that have one."""

from lsprotocol import types as lsp

from smllm_core.ide.names import Name, name_index
from smllm_lsp.context import Context

SHOW_REFERENCES = "smllm.showReferences"
SHOW_DIAGRAM = "smllm.showDiagram"


def lenses(context: Context, _: lsp.CodeLensParams) -> list[lsp.CodeLens]:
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
