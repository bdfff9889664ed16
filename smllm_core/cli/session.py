"""`session show`: where a saved session stands, or how it got there."""

from argparse import ArgumentParser, Namespace

from smllm_core.cli.arguments import named_config
from smllm_core.cli.output import note, show, show_json
from smllm_core.cli.simulator import simulator_command
from smllm_core.report.visible import visible
from smllm_core.sessions.service import Sessions
from smllm_core.system.usage import UsageError

EXAMPLES = [
    ("session show demo", "show what the agent would read in the session `demo`"),
    ("session show demo --audit", "list the events that were fired in it"),
]


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s show KEY [--audit | --json]"
    parser.add_argument("action", choices=("show",), help="what to do")
    parser.add_argument("key", metavar="KEY", help="the session's key")
    parser.add_argument("--audit", action="store_true", help="list each call, oldest first")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="print the reply as JSON")


@simulator_command
def run(options: Namespace) -> int:
    sessions = Sessions(named_config(options), note)
    if options.audit and options.format:
        raise UsageError("the audit has no JSON form; drop `--json`, or read the session's file")
    if options.audit:
        for line in sessions.audit_lines(options.key):
            show(visible(line))
    elif options.format == "json":
        show_json(sessions.as_json(sessions.show(options.key)))
    else:
        show(sessions.show(options.key).text)
    return 0
