"""Prints the CPU milliseconds that a machine's ten gates take, and saves its arrows for the peer.

No lint has run before, so the time includes building the graph of moves.
"""

import json
import sys
from pathlib import Path
from time import process_time

from smllm_core.analysis import Analysis, draft
from smllm_core.checks.run import start_checks
from smllm_core.syntax.source import Source
from smllm_core.system.files import Files
from smllm_core.system.garbage import collect_seldom

collect_seldom()
path, arrows = map(Path, sys.argv[1:])
files = Files()
document, errors, machine = draft(Source(path, path.read_text()), files)
assert machine and not errors and len(machine.states) >= 5000
arrows.write_text(json.dumps(machine.graph))

start = process_time()
results = start_checks(Analysis(document, [], machine), files).finish()
print((process_time() - start) * 1000)
assert [gate.is_proved for gate in results.gates] == [True] * 10
