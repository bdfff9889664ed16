"""The entry points of `smllm` and `smllm-lint`."""

import gc
import sys
from contextlib import suppress

from smllm_core.cli.handover import hand_over

OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # A check makes many objects, and hardly any garbage before its end.
_INTERRUPTED = 130


def smllm() -> int:
    with suppress(KeyboardInterrupt):
        hand_over(sys.argv[1:])
        return smllm_lint()
    return _INTERRUPTED


def smllm_lint() -> int:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 50)
    from smllm_core.cli.main import main  # A call that goes to the runtime loads no more than the hand-over.

    status = main()
    gc.freeze()  # Or Python would search all that is left for garbage, just before the process ends.
    return status
