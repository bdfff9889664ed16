"""The entry points of `smllm` and `smllm-lint`."""

import gc
import sys
from contextlib import suppress

from smllm_core.cli.handover import hand_over

_INTERRUPTED = 130


def smllm() -> int:
    with suppress(KeyboardInterrupt):
        hand_over(sys.argv[1:])
        return smllm_lint()
    return _INTERRUPTED


def smllm_lint() -> int:
    # A call that goes to the runtime loads no more than the hand-over.
    from smllm_core.system.garbage import collect_seldom

    collect_seldom()
    from smllm_core.cli.main import main

    status = main()
    gc.freeze()  # Or Python would search all that is left for garbage, just before the process ends.
    return status
