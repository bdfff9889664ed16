"""`fire`: one event on a saved session, with real commands."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from smllm_core.cli.harness import load_setup, resumed, store_errors
from smllm_core.cli.printing import show, show_json
from smllm_core.cli.running import simulator_command
from smllm_core.engine.params import Params
from smllm_core.engine.reply import Response
from smllm_core.engine.script import parse_param
from smllm_core.engine.session import Session
from smllm_core.engine.step import fire
from smllm_core.program import UsageError
from smllm_core.sessions import audit
from smllm_core.sessions.process import RealRun
from smllm_core.sessions.session_file import Saved
from smllm_core.sessions.store import SessionFile, random_name

EXAMPLES = [
    ("fire --session demo enter --param stateMachine=fix", "start an instance in the session `demo`"),
    ("fire --session demo reproduced --param bugId=BUG-7", "fire an event with a param"),
]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [--session KEY] EVENT [--param NAME=VALUE ...] [--json]"
    parser.epilog = f"{parser.epilog}\n\nexit status: 0 when accepted, 1 when refused, 2 when the call could not run"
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
    with store_errors():
        reply = _start(options, params) if options.session is None else _continue(options, params)
    if options.format == "json":
        show_json(reply.as_json())
    else:
        show(reply.text)
    return 0 if reply.ok else 1


def _start(options: Namespace, params: Params) -> Response:
    """Only an accepted `enter` leaves a session behind."""
    while (file := SessionFile(random_name("sm"))).path.exists():
        pass
    saved, reply = _fire(resumed(None, file.key, options), options.event, params)
    if not reply.ok:
        return replace(reply, session=Session(None))
    with file.locked():
        file.save(saved)
    return reply


def _continue(options: Namespace, params: Params) -> Response:
    file = SessionFile(options.session)
    with file.locked():
        saved, reply = _fire(resumed(file.load(), file.key, options), options.event, params)
        file.save(saved)
    return reply


def _fire(saved: Saved, event: str, params: Params) -> tuple[Saved, Response]:
    setup = load_setup(saved, dict(params).get("stateMachine"))
    reply = fire(setup, saved.session, event, params, RealRun(saved.folder))
    return saved._replace(session=reply.session, audit=(*saved.audit, audit.entry(saved.session, event, reply))), reply
