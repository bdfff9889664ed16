"""Reading a file with the help of an earlier version gives what reading it afresh does."""

import random
from pathlib import Path

import pytest
from helpers.fuzzing import rounds
from helpers.yaml_samples import FLOW, mistyped, nodes, read

from smllm_core.syntax.parser import parse
from smllm_core.syntax.source import Source

STATES = """\
  Keep:
    description: |+
      Text with a # and blank lines after it.

  # A comment.
  Empty:
  "Quoted" : { description: "a # b", on: { go:, stop: Keep } }
  Folded:
    description: plain text
      in two lines
    entry:
    - type: prompt
      params:
        text: >-
          Run a && b, *now*.
  List:
  - 'in
    two lines'
  Last: { type: final }
"""
LONG = FLOW + STATES
EVENTS = """\
meta:
  smllm: 1
  events:
    built: { description: The build has ended without an error. }
    ship:
      description: "Ship it, # and all."
      params:
        type: object
    redo: { description: Something is wrong with what was built. }
    done:
  instance: { kind: release }
"""
NESTED = LONG.replace('meta: { smllm: 1, events: { ship: { description: "Ship it." } } }\n', EVENTS)
VERSIONS = [LONG, LONG + "description: After the states.\n", LONG.replace("\n", "\r\n"), NESTED]


def everything(document):
    fields = ("span", "text", "value", "style", "flow", "partial", "name")
    tree = [(type(node), *(getattr(node, field, None) for field in fields)) for node in nodes(document.root)]
    marks = [*document.anchors.values(), *document.tags.values(), *(alias.span for alias in document.aliases)]
    return tree, marks, document.problems, document.dropped, document.texts


def reread(earlier, text):
    document = parse(Source(Path("m.smllm.yaml"), text), earlier)
    assert everything(document) == everything(read(text)), text
    return document


def first_state(document):
    return document.root.entries["states"].value.entries["Build"].value


def moved_lines(text, rng):
    lines = text.splitlines(keepends=True)
    start, to = rng.randrange(len(lines)), rng.randrange(len(lines))
    taken = lines[start : start + rng.randint(1, 6)]
    if rng.random() < 0.5:
        del lines[start : start + len(taken)]
    return "".join(lines[:to] + taken * rng.randint(0, 1) + lines[to:])


@pytest.mark.parametrize("text", VERSIONS, ids=["plain", "key after the states", "CRLF", "events"])
def test_any_edits(text):
    rng, original = random.Random(1), read(text)
    assert not original.problems
    for _ in rounds(60):
        earlier, edited = original, text
        for _ in range(3):
            edited = rng.choice([mistyped, moved_lines])(edited, rng)
            document = reread(earlier, edited)
            earlier = earlier if document.problems else document
    assert everything(original) == everything(read(text))


@pytest.mark.parametrize("new", ["Last: { type: final, description: x }", "Last: { type: final", "New:\n  Last:"])
def test_untouched_states_are_not_read_again(new):
    earlier = read(LONG)
    assert first_state(reread(earlier, LONG.replace("Last: { type: final }", new))) is first_state(earlier)


@pytest.mark.parametrize(("old", "new"), [("Folded:", "Fold:"), ("Folded:", "Folded: {"), ("redo: { d", "undo: { d")])
def test_untouched_events_are_not_read_again(old, new):
    def first_event(document):
        return document.root.entries["meta"].value.entries["events"].value.entries["built"].value

    earlier = read(NESTED)
    assert first_event(reread(earlier, NESTED.replace(old, new))) is first_event(earlier)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Folded:", "Check:"),
        ("Check:", "List:"),
        ("Check: {", 'Check: "{'),
        ("  Check:", "other:\n  Check:"),
        ("  Check:", "...\n  Check:"),
        ("Check: {", "Check: &a {"),
        ("Check: {", "<<: { Last: 1 }\n  Check: {"),
    ],
)
def test_an_edit_that_reaches_other_states(old, new):
    reread(read(LONG), LONG.replace(old, new, 1))


def test_the_limit_on_nodes_counts_the_states_that_were_kept():
    many = "[" + "a," * 130_000 + "]"
    text = f"states:\n  A: {many}\n  B: 1\n  C: 1\n"
    [problem] = parse(Source(Path("m.smllm.yaml"), text.replace("C: 1", f"C: {many}")), read(text)).problems
    assert "250,000" in problem.message
