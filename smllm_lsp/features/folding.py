"""Folding ranges."""

from lsprotocol import types as lsp

from smllm_lsp.context import Context


def folding_ranges(context: Context, _: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
    source = context.document.source
    last_lines: dict[int, int] = {}
    for place in context.machine.at.walk() if context.machine else ():
        if place.parent and not place.through:
            first, last = map(source.line, place.extent)
            if first < last:
                last_lines.setdefault(first, last)
    ranges = [lsp.FoldingRange(first - 1, last - 1) for first, last in sorted(last_lines.items())]
    return ranges[: context.client.given("capabilities.textDocument.foldingRange.rangeLimit")]
