"""TOML read into the same tree as YAML, so that one shape check serves both."""

import math

import tomli

from smllm_core.syntax.source import Source, Span
from smllm_core.syntax.toml.faults import explain, past_limit
from smllm_core.syntax.toml.tokens import Pointer, Written, positions, tokenise
from smllm_core.syntax.tree import Document, Entry, Mapping, Node, Scalar, Sequence


def parse_toml(source: Source) -> Document:
    """The document has a root, or else one problem."""
    document, tokens = Document(source), tokenise(source.text)
    if problem := past_limit(tokens):
        document.problems.append(problem)
        return document
    try:
        data = tomli.loads(source.text)
    except ValueError as error:
        document.problems.append(explain(error, source.text, tokens))
        return document
    found = positions(tokens)

    def node(value: object, pointer: Pointer, span: Span) -> Node:
        if isinstance(value, dict):
            table = Mapping(*span, flow=False)
            for name, inner in value.items():
                key, at = found.get((*pointer, name), Written(span, span))
                table.entries[name] = Entry(Scalar(*key, name, name, ""), node(inner, (*pointer, name), at))
            return table
        if isinstance(value, list):
            items = Sequence(*span, flow=False)
            for index, inner in enumerate(value):
                at = found.get((*pointer, index), Written(span, span)).value
                items.items.append(node(inner, (*pointer, index), at))
            return items
        if isinstance(value, str):
            return _string(source, span, value)
        # The tree has no dates, and no key takes one: any type but a string will do.
        return Scalar(*span, source[span], value if isinstance(value, int | float) else math.nan, "")

    document.root = node(data, (), Span(0, len(source.text)))
    return document


def _string(source: Source, span: Span, value: str) -> Scalar:
    """It takes the YAML style that is written most alike, by which a word inside it is found."""
    if source[span].startswith(('"""', "'''")):
        return Scalar(span.start + 3, span.end - 3, value, value, "")
    return Scalar(*span, value, value, '"' if source.text[span.start] == '"' else "'")
