"""Code actions: each finding's fixes, ignoring it, and all safe fixes at once."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from lsprotocol import types as lsp

from smllm_core.edit import layout
from smllm_core.findings import Edit, Finding, Fix
from smllm_core.project.fixing import fix_all
from smllm_core.report.visible import visible
from smllm_core.rules.suppression.writing import ignore_fixes
from smllm_core.syntax.source import Span
from smllm_lsp.context import Context
from smllm_lsp.features.diagnostics import diagnostic

_FIX_ALL = "source.fixAll.smllm"
KINDS = (lsp.CodeActionKind.QuickFix, _FIX_ALL)

_MOST_FINDINGS = 50


def code_actions(context: Context, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    if not context.client.can("textDocument.codeAction.codeActionLiteralSupport"):
        return []  # Any other client takes only commands, and we change files through edits alone.
    actions: list[lsp.CodeAction] = []
    if _is_wanted(lsp.CodeActionKind.QuickFix.value, params):
        for finding in _findings_at(context, context.positions.span(params.range))[:_MOST_FINDINGS]:
            actions += _quick_fixes(context, finding)
    # Fixing everything takes more analyses, which a mere move of the cursor should not start.
    is_asked_for = params.context.only or params.context.trigger_kind != lsp.CodeActionTriggerKind.Automatic
    if _is_wanted(_FIX_ALL, params) and is_asked_for and (fix := _fix_all(context)):
        actions.append(_action(context, _FIX_ALL, fix))
    return actions


def _is_wanted(kind: str, params: lsp.CodeActionParams) -> bool:
    return not params.context.only or any(f"{kind}.".startswith(f"{only}.") or not only for only in params.context.only)


def _findings_at(context: Context, span: Span) -> list[Finding]:
    """Those that the range touches; else those on its lines, since few people put the cursor on the very token."""
    source = context.analysis.source
    lines = Span(layout.line_around(source, span.start).start, layout.line_around(source, span.end).end)
    for within in (span, lines):
        tokens = ((finding, finding.location.span or source.line_span(1)) for finding in context.analysis.findings)
        if found := [finding for finding, token in tokens if token.start <= within.end and within.start <= token.end]:
            return found
    return []


def _quick_fixes(context: Context, finding: Finding) -> Iterator[lsp.CodeAction]:
    marks_preferred = context.client.can("textDocument.codeAction.isPreferredSupport")
    for fix in (*finding.fixes, *ignore_fixes(context.analysis.document, finding)):
        if not fix.creates or (context.client.can_change_files("create") and not os.path.lexists(fix.creates)):
            action = _action(context, lsp.CodeActionKind.QuickFix, fix)
            action.diagnostics = [diagnostic(context, finding)]
            action.is_preferred = (fix.safe and marks_preferred) or None
            yield action


def _fix_all(context: Context) -> Fix | None:
    old = context.analysis.source
    new, count = fix_all(context.analysis, context.workspace.files() if context.document.on_disk else None)
    if not count:
        return None
    # One edit, from the first line that changes to the last.
    before, after = (re.split(r"(?<=\n)", source.text) for source in (old, new))
    start = _shared_length(before, after)
    same_end = min(_shared_length(reversed(before), reversed(after)), len(old.text) - start, len(new.text) - start)
    edit = Edit(Span(start, len(old.text) - same_end), new.text[start : len(new.text) - same_end])
    return Fix("Apply all safe smllm fixes", (edit,), safe=True)


def _shared_length(lines: Iterable[str], others: Iterable[str]) -> int:
    return sum(len(line) for line, _ in takewhile(lambda pair: pair[0] == pair[1], zip(lines, others, strict=False)))


def _action(context: Context, kind: str, fix: Fix) -> lsp.CodeAction:
    # Neovim takes `ignoreIfExists` to mean that it should not create the file at all.
    keep = None if context.client.given("clientInfo.name") == "Neovim" else lsp.CreateFileOptions(ignore_if_exists=True)
    created = [lsp.CreateFile(fix.creates.as_uri(), options=keep)] if fix.creates else []
    edits = {context.analysis.source: fix.edits} if fix.edits else {}
    return lsp.CodeAction(visible(fix.title), kind, edit=context.workspace_edit(edits, created))
