"""Valid machines of any size."""

from pathlib import Path

_HEAD = """\
id: {id}
description: A generated machine.
initial: S0
meta:
  smllm: 1
  instance:
    kind: issue
    ref: {{ param: issueId, pattern: "^GH-[0-9]+$" }}
  events:
    done: {{ description: Fire when the step is finished. }}
    back:
      description: Fire to start again.
      params: {{ type: object, properties: {{ why: {{ enum: [scope, quality] }} }} }}
states:
"""
_STATE = """\
  S{i}:
    description: Step {i}.
    entry:
      type: prompt
      params: {{ text: "Do step {i}, then fire done." }}
    on:
      back: S0
      done:
        - target: {after}
          guard: {{ type: command, params: {{ run: "pytest -q" }} }}
        - target: S{i}
          reenter: true
"""
_END = "  END:\n    type: final\n"


def machine(lines: int, id: str = "generated") -> str:
    """A chain of states of about so many lines in all."""
    count = max(1, round((lines - (_HEAD + _END).count("\n")) / _STATE.count("\n")))
    states = (_STATE.format(i=i, after=f"S{i + 1}" if i + 1 < count else "END") for i in range(count))
    return _HEAD.format(id=id) + "".join(states) + _END


def write_machines(folder: Path, count: int, lines: int) -> list[Path]:
    folder = folder / f"{count}-of-{lines}"
    folder.mkdir(exist_ok=True)
    paths = [folder / f"m{number}.smllm.yaml" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text(machine(lines, f"m{number}"))
    return paths
