"""Links to prompt and schema files."""

from lsprotocol import types as lsp

from smllm_core.ide.names import name_index
from smllm_lsp.context import Context
from smllm_lsp.features.navigation import named_file


def links(context: Context, _: lsp.DocumentLinkParams) -> list[lsp.DocumentLink]:
    uses = name_index(context.machine).in_own_file if context.machine else []
    files = ((use, named_file(context, use)) for use in uses)
    return [
        lsp.DocumentLink(context.location(use.location).range, context.uri(file.path)) for use, file in files if file
    ]
