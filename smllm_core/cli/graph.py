"""`graph`: machines' states and transitions as text, JSON, a Mermaid diagram or a page."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from smllm_core.analysis import Analysis
from smllm_core.base.wording import listed, quoted
from smllm_core.checks.run import start_checks
from smllm_core.cli.arguments import STDIN, named_config
from smllm_core.cli.output import note, show, show_json
from smllm_core.cli.simulator import machine_named, simulator_command
from smllm_core.findings.finding import HasErrors
from smllm_core.model.machine import Machine
from smllm_core.model.names import PROJECT_CONFIG, is_name
from smllm_core.project.discovery import NoConfig, configs_in_use
from smllm_core.project.loading import LoadedProject, load_project
from smllm_core.report.diagrams import beyond_mermaid, graph_text, mermaid
from smllm_core.report.graph_json import graph_json
from smllm_core.report.page import page
from smllm_core.system.files import Files
from smllm_core.system.usage import UsageError

EXAMPLES = [
    ("graph", "list the states and transitions of the project's machines"),
    ("graph fix.smllm.yaml --format mermaid > fix.mmd", "draw one machine"),
    ("graph fix.smllm.yaml --format markdown > fix.md", "write its page"),
]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] [PATH | ID]"
    what = "a machine (- for standard input), a .toml config, a project's folder, or a configured machine's id"
    add("target", nargs="?", metavar="PATH", help=what)
    add("--format", choices=("text", "json", "mermaid", "markdown"), help="the graph's form (default: text)")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add("--mermaid", dest="format", action="store_const", const="mermaid", help="the same as --format mermaid")


@simulator_command
def run(options: Namespace) -> int:
    machines = _machines(options.target, named_config(options))
    if options.format == "json":
        show_json({"machines": [graph_json(machine) for machine in machines]})
    elif options.format == "markdown":
        show("\n\n".join(map(_page, machines)))
    elif options.format == "mermaid":
        show(chart := mermaid(machines))
        if excess := beyond_mermaid(chart):
            note(excess)
    else:
        show(graph_text(machines))
    return 0


def _page(machine: Machine) -> str:
    return page(machine, start_checks(Analysis(machine.at.document, [], machine), Files()).finish())


def _machines(target: str | None, config: Path | None) -> list[Machine]:
    if target is None:
        return _all_of(_project(Path.cwd(), config))
    may_be_id = target != STDIN and is_name(target) and not os.path.isfile(target)
    if may_be_id and (machine := _with_id(target, config)):
        return [machine]
    if os.path.isdir(target):
        return _all_of(_project(Path(target), None))
    return _all_of(_project(Path.cwd(), Path(target))) if target.endswith(".toml") else [machine_named(target)]


def _with_id(id: str, config: Path | None) -> Machine | None:
    """None leaves the name to a folder: one that is a project itself, or else one that no machine is named after."""
    is_folder = os.path.isdir(id)
    if is_folder and os.path.exists(id / PROJECT_CONFIG):
        return None
    project = _project(Path.cwd(), config)
    if id in project.machines:
        return project.machines[id]
    if is_folder:
        return None
    _all_of(project)  # An error may be why it is missing.
    known = f"give {listed(project.machines, 'or')}, or a path" if project.machines else "give a path"
    raise UsageError(f"there is no file {quoted(id)}, and no configured machine has that id; {known}")


def _project(folder: Path, config: Path | None) -> LoadedProject:
    files = Files()
    try:
        return load_project(configs_in_use(folder, files, config), files)
    except NoConfig as error:
        raise UsageError(str(error)) from None


def _all_of(project: LoadedProject) -> list[Machine]:
    if any(finding.level == "error" for finding in project.findings):
        raise HasErrors(project.findings)
    return list(project.machines.values())
