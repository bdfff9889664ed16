"""LINT-12. The project layer reads the config, and calls `unlisted` for a machine that it leaves out."""

from smllm_core.findings import Finding, Location, Related
from smllm_core.model.machine import Machine
from smllm_core.rule import MACHINE_FILE, Rule, example
from smllm_core.wording import quoted

_MACHINE = {f".smllm/{MACHINE_FILE}": example("WORK: { on: { done: DONE } }")[MACHINE_FILE]}

RULE = Rule(
    "LINT-12",
    "unlisted-machine",
    "A machine under `.smllm/` is not listed in the config there.",
    """\
smllm loads only the machines in `files` under `[machines]`, so the agent is never offered this one. The config is
looked at even when the machine is checked alone. This is a warning.""",
    {".smllm/config.toml": "[machines]\nfiles = []\n"} | _MACHINE,
    {".smllm/config.toml": f'[machines]\nfiles = ["{MACHINE_FILE}"]\n'} | _MACHINE,
)


def unlisted(machine: Machine, config: Location) -> Finding:
    entry = f'"{machine.source.path.relative_to(config.file.parent).as_posix()}"'
    problem = "`.smllm/config.toml` does not list this machine, so smllm never loads it"
    message = f"{problem}; add {quoted(entry)} to `files` under `[machines]` there"
    at = machine.id or machine.at
    return at.warning(RULE, message, related=[Related(config, "the config")])._replace(path="")
