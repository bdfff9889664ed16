"""Prepare-rename and rename."""

from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from smllm_core.ide import rename as renaming
from smllm_core.report.visible import visible
from smllm_core.wording import quoted
from smllm_lsp.context import Context
from smllm_lsp.features.navigation import use_at


def prepare_rename(context: Context, params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder | None:
    if not (context.machine and (use := use_at(context, params.position))):
        return None
    with _refusals():
        renaming.check_renamable(context.machine, use.name)
    return lsp.PrepareRenamePlaceholder(context.location(use.location).range, use.name.text)


def rename(context: Context, params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
    context.workspace.look_again()  # The edits must fit the prompt files as they are now.
    if not (context.machine and (use := use_at(context, params.position))):
        return None
    with _refusals():
        edits, moved = renaming.rename(context.machine, use.name, params.new_name)
        if moved and not context.client.can_change_files("rename"):
            raise renaming.Refused(
                f"this editor cannot rename {quoted(moved[0].name)} along with the state; "
                f"move the file aside, rename the state, and bring it back as {quoted(moved[1].name)}"
            )
    moves = [lsp.RenameFile(moved[0].as_uri(), moved[1].as_uri())] if moved else []
    return context.workspace_edit(edits, moves)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except renaming.Refused as refusal:
        raise JsonRpcException(visible(str(refusal)), lsp.LSPErrorCodes.RequestFailed) from None
