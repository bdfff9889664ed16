"""Folding ranges."""

from lsprotocol import types as lsp

from smllm_core.ide.outline import folds
from smllm_lsp.context import Context


def folding_ranges(context: Context, _: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
    ranges = [lsp.FoldingRange(first - 1, last - 1) for first, last in folds(context.root)] if context.root else []
    return ranges[: context.client.given("capabilities.textDocument.foldingRange.rangeLimit")]
