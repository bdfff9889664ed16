"""`fire`: one event on a saved session, with real commands."""

import sys
from argparse import ArgumentParser, Namespace

from smllm_core.cli.arguments import named_config
from smllm_core.cli.output import note, show, show_json
from smllm_core.cli.simulator import simulator_command
from smllm_core.engine.steps import parse_param
from smllm_core.sessions.call import lost_reply_message
from smllm_core.sessions.service import Sessions
from smllm_core.system.usage import UsageError

EXAMPLES = [
    ("fire --session demo enter --param stateMachine=fix", "start an instance in the session `demo`"),
    ("fire --session demo reproduced --param bugId=BUG-7", "fire an event with a param"),
]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [--session KEY] EVENT [--param NAME=VALUE ...] [--json]"
    parser.epilog = f"{parser.epilog}\n\nexit status: 0 when accepted, 1 when refused, 2 when it could not run or save"
    add("event", metavar="EVENT", help="the event to fire; the machine's commands really run")
    add("--session", metavar="KEY", help="the session; an unknown key starts one (default: a new key)")
    add("--param", action="append", default=[], metavar="NAME=VALUE", help="a param; may be repeated")
    add("--json", dest="format", action="store_const", const="json", help="print the reply as JSON")


@simulator_command
def run(options: Namespace) -> int:
    try:
        params = [parse_param(text) for text in options.param]
    except ValueError as error:
        raise UsageError(str(error)) from None
    if options.session is None and options.event != "enter":
        raise UsageError("only `enter` can start a session; add `--session KEY`, with the key from the last reply")
    sessions = Sessions(named_config(options), note)
    reply = sessions.start(params) if options.session is None else sessions.fire(options.session, options.event, params)
    try:
        if options.format == "json":
            show_json(sessions.as_json(reply))
        else:
            show(reply.text)
        sys.stdout.flush()
    except (OSError, KeyboardInterrupt) as error:
        if reply.session.key and not isinstance(error, BrokenPipeError):
            note(lost_reply_message(reply.session.key))
        raise
    return 0 if reply.ok else 1
