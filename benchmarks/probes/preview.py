"""Prints, for each round, the CPU milliseconds of an analysis, of a far state's preview and of its hover."""

import gc
import sys
from pathlib import Path
from time import process_time

from smllm_core.analysis import analyse_file
from smllm_core.engine.preview import state_block
from smllm_core.files import Files
from smllm_core.ide.previews import describe_state
from smllm_core.report.markup import Markup

gc.disable()  # As in the server, garbage waits until the answer is out.
for _ in range(int(sys.argv[2])):
    gc.collect()
    start = process_time()
    machine = analyse_file(Path(sys.argv[1]), Files()).machine
    analysed = process_time()
    assert machine
    state, out = list(machine.states.values())[-2], Markup(True)
    assert "<events>" in state_block(machine, state)
    previewed = process_time()
    describe_state(out, machine, state)
    hovered = process_time()
    assert "more steps" in str(out.content()), "the preview found no way in"
    print((analysed - start) * 1000, (previewed - analysed) * 1000, (hovered - previewed) * 1000)
