"""Hover. It needs no findings, so it does not wait for them."""

from lsprotocol import types as lsp

from smllm_core.ide import hover as hovering
from smllm_core.report.markup import Markup
from smllm_lsp.context import Context


def hover(context: Context, params: lsp.HoverParams) -> lsp.Hover | None:
    checks, offset = context.checks, context.offset(params.position)
    is_markdown = context.client.prefers_markdown("textDocument.hover.contentFormat")
    with context.workspace.draft(context.machine_path) as (_, _, machine):
        root = (checks and checks.root) if context.is_checks else (machine and machine.at)
        if not machine or not root or offset is None:
            return None
        span = hovering.hover(out := Markup(is_markdown), machine, root, offset)
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown if is_markdown else lsp.MarkupKind.PlainText, out.content())
    return lsp.Hover(content, span and context.positions.range(span)) if content.value else None
