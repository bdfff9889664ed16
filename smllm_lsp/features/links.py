"""Links to prompt and schema files."""

from lsprotocol import types as lsp

from smllm_lsp.context import Context


def links(context: Context, _: lsp.DocumentLinkParams) -> list[lsp.DocumentLink]:
    names = context.names
    files = ((use, names.named_file(use)) for use in names.in_file(context.document.path)) if names else ()
    return [
        lsp.DocumentLink(context.location(use.location).range, context.uri(file.path)) for use, file in files if file
    ]
