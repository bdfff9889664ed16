"""`session show`: where a saved session stands, or how it got there."""

from argparse import ArgumentParser, Namespace

from smllm_core.cli.harness import load_setup, resumed, store_errors
from smllm_core.cli.printing import note, show
from smllm_core.cli.running import simulator_command
from smllm_core.engine.step import view
from smllm_core.engine.world import DryRun
from smllm_core.report.visible import visible
from smllm_core.sessions.store import SessionFile
from smllm_core.wording import quoted

EXAMPLES = [
    ("session show demo", "show what the agent would read in the session `demo`"),
    ("session show demo --audit", "list the events that were fired in it"),
]


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s show KEY [--audit]"
    parser.add_argument("action", choices=("show",), help="what to do")
    parser.add_argument("key", metavar="KEY", help="the session's key")
    parser.add_argument("--audit", action="store_true", help="list each call, oldest first")
    parser.set_defaults(format=None)


@simulator_command
def run(options: Namespace) -> int:
    with store_errors():
        saved = SessionFile(options.key).load()
    if saved is None:
        note(f"nothing has been fired in the session {quoted(options.key)} yet")
    if options.audit:
        for entry in saved.audit if saved else ():
            show(visible(str(entry)))
    else:
        saved = resumed(saved, options.key, options)
        show(view(load_setup(saved), saved.session, DryRun()).text)
    return 0
