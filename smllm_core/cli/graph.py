"""`graph`: machines' states and transitions as text, JSON or a Mermaid diagram."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from smllm_core.cli.arguments import named_config
from smllm_core.cli.printing import show, show_json
from smllm_core.cli.running import HasErrors, machine_at, simulator_command
from smllm_core.explore.diagram import diagram
from smllm_core.files import Files
from smllm_core.model.machine import Machine
from smllm_core.program import UsageError
from smllm_core.project.check import load_project
from smllm_core.project.discovery import NoConfig, configs_in_use
from smllm_core.report.graph_text import graph_text
from smllm_core.report.mermaid import mermaid
from smllm_core.report.report import Report

EXAMPLES = [
    ("graph", "list the states and transitions of the project's machines"),
    ("graph fix.smllm.yaml --format mermaid > fix.mmd", "draw one machine"),
]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] [PATH]"
    add("path", nargs="?", type=Path, metavar="PATH", help="a machine, a .toml config, or a project's folder")
    add("--format", choices=("text", "json", "mermaid"), help="the graph's form (default: text)")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")


@simulator_command
def run(options: Namespace) -> int:
    diagrams = [diagram(machine) for machine in _machines(options.path, named_config(options))]
    if options.format == "json":
        show_json({"machines": [one.as_json() for one in diagrams]})
    else:
        show(mermaid(diagrams) if options.format == "mermaid" else graph_text(diagrams))
    return 0


def _machines(path: Path | None, config: Path | None) -> list[Machine]:
    folder, files = Path.cwd(), Files()
    if path and path.is_dir():
        folder, config = path, None
    elif path and path.suffix == ".toml":
        config = path
    elif path:
        return [machine_at(path)]
    try:
        project = load_project(configs_in_use(folder, files, config), files)
    except NoConfig as error:
        raise UsageError(str(error)) from None
    if not (report := Report(project.findings)).ok:
        raise HasErrors(report)
    return [used.machine for used in project.machines.values()]
