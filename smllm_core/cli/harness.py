"""What `fire` and `session` share: a saved session, and the machines of the project in which it started."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from smllm_core.cli.arguments import named_config
from smllm_core.cli.printing import note
from smllm_core.cli.running import HasErrors
from smllm_core.engine.session import Session
from smllm_core.engine.world import Setup
from smllm_core.files import Files, Folder, Unreadable, absolute
from smllm_core.program import UsageError
from smllm_core.project.check import load_project
from smllm_core.project.config import IdlePrompt
from smllm_core.project.discovery import NoConfig, configs_in_use
from smllm_core.report.report import Report
from smllm_core.sessions.session_file import Saved
from smllm_core.sessions.store import StoreError, random_name
from smllm_core.wording import quoted


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise UsageError(str(error)) from None


def resumed(saved: Saved | None, key: str, options: Namespace) -> Saved:
    """The saved session, or a new idle one here. A config that the call names replaces the session's."""
    saved = saved or Saved(Session(key), Path.cwd(), None)
    if not saved.folder.is_dir():
        raise UsageError(f"the session {quoted(key)} started in `{saved.folder}`, which is gone; use another key")
    if saved.folder not in (Path.cwd(), *Path.cwd().parents):
        note(f"the session {quoted(key)} works in `{saved.folder}`, where it started")
    config = named_config(options)
    return saved._replace(config=absolute(config)) if config else saved


def load_setup(saved: Saved, entering: str | None = None) -> Setup:
    """Errors stop the call, unless the machine that it is about has none."""
    files, active = Files(), saved.session.active
    try:
        project = load_project(configs_in_use(saved.folder, files, saved.config), files)
    except NoConfig as error:
        fault = str(error).rpartition("; ")[0]
        raise UsageError(f"{fault}; name a config with `--config`, or try one machine with `simulate`") from None
    wanted = active.machine if active else entering
    if not (report := Report(project.findings)).ok:
        if not (wanted in project.machines if wanted else project.machines):
            raise HasErrors(report)
        note("a machine or a config has errors, so it is left out; `smllm validate` lists them")
    if active and wanted not in project.machines:
        raise UsageError(
            f"the session is in the machine {quoted(active.machine)}, which no config lists any more; "
            "list it again, or use another key"
        )
    machines = {id: used.machine for id, used in project.machines.items()}
    return Setup(machines, hosted=False, idle_prompt=_idle_text(project.idle, files), new_id=_new_id)


def _idle_text(prompt: IdlePrompt | None, files: Files) -> str:
    if prompt and prompt.file is not None:
        source = Folder(files, prompt.folder).read(prompt.file)
        return "" if isinstance(source, Unreadable) else source.text
    return (prompt and prompt.text) or ""


def _new_id(session: Session) -> str:
    taken = {name for instance in session.instances for name in (instance.id, instance.ref)}
    while (id := random_name("i")) in taken:
        pass
    return id
