"""`graph`: machines' states and transitions as text, JSON or a Mermaid diagram."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from smllm_core.cli.arguments import named_config
from smllm_core.cli.printing import show, show_json
from smllm_core.cli.running import HasErrors, machine_at, project_at, simulator_command
from smllm_core.files import Files
from smllm_core.model.machine import Machine
from smllm_core.report.graph_text import graph_text
from smllm_core.report.mermaid import mermaid
from smllm_core.report.report import Report
from smllm_core.simulator.diagram import diagram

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
    if path is None:
        project = project_at(Path.cwd(), config, Files())
    elif path.is_dir():
        project = project_at(path, None, Files())
    elif path.suffix == ".toml":
        project = project_at(Path.cwd(), path, Files())
    else:
        return [machine_at(path)]
    if not (report := Report(project.findings)).ok:
        raise HasErrors(report)
    return [used.machine for used in project.machines.values()]
