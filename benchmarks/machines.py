"""Valid machines of any size."""

import re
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


def write_checks(path: Path, gates: int = 0, scenarios: int = 0) -> Path:
    """Checks that a chain passes. Each gate needs a search of it, and a scenario has ten steps."""
    count = path.read_text().count("description: Step")
    needed = (f"S{count * number // gates}" for number in range(gates))
    lines = ["version: 1", *["gates:"] * bool(gates)]
    lines += (f"  after-{state}: {{ before: {{ state: END }}, needs: {{ state: {state} }} }}" for state in needed)
    lines += ["scenarios:"] * bool(scenarios)
    for number in range(scenarios):
        lines += [f"  run {number}:", "    - { fire: done, failing: pytest, state: S0 }"]
        lines += (f"    - {{ fire: done, state: S{step} }}" for step in range(1, 9))
        lines.append("    - { fire: back why=scope, state: S0 }")
    checks = path.with_name(path.name.replace(".smllm.", ".smllm-checks."))
    checks.write_text("\n".join([*lines, ""]))
    return checks


def with_counters(text: str) -> str:
    """Each state of a chain gives up at its third visit."""
    retry = r"        - target: (S\d+)\n          reenter"
    give_up = r"        - { target: FAILED, guard: { type: visits, params: { state: \1, atLeast: 3 } } }\n\g<0>"
    return re.sub(retry, give_up, text) + "  FAILED:\n    type: final\n"


def with_scripts(text: str) -> str:
    """Each guard is a script, which all the shell lints have to read."""
    return text.replace('"pytest -q"', """'cd web && pytest -q "$SMLLM_REF"'""")
