"""What we know of programs: which are checks, and what their exit status tells. Of all others we assume little."""

import re

from smllm_core.embedded.script import Call

_SUCCEED = ("true", ":", "echo", "printf", "sleep", "")
_PREPARE = ("cd", ".", "export", "set", "unset", "umask", "mkdir", "rm", "cp", "mv", "touch", "cat", "ls", "date")
_COPY_INPUT = ("tee", "cat", "head", "tail", "wc", "sort", "uniq", "sed", "cut", "tr")
_CONDITIONS = ("[", "[[", "test", "grep", "diff", "cmp")

# The patterns below match the start of a command line, behind its wrappers and without its program's folder.
_WRAPPERS = (
    r"(?:(?:sudo|env|time|nice|exec|xvfb-run|npx|uvx|bunx|(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm) exec"
    r"|timeout(?: -\S+)* \d\S*|(?:\S*/)?python[\d.]*|node|(?:ba)?sh|\w+=\S*)(?: -\S+)* (?=\S))*"
)
_CHECKERS = (
    r"pytest|py\.test|unittest|tox|nox|mypy|pyright|flake8|pylint|bandit|tsc|eslint|stylelint|jest|vitest|mocha|rspec"
    r"|rubocop|phpunit|phpstan|ctest|bats|shellcheck|hadolint|yamllint|actionlint|staticcheck|golangci-lint|pre-commit"
)
_COMPILERS = r"gcc|g\+\+|cc|clang(?:\+\+)?|javac|rustc|ninja|xcodebuild|msbuild|sphinx-build|cmake --build"
_TASK_RUNNERS = (
    r"g?make|just|task|rake|npm|pnpm|yarn|bun|deno|cargo|go|mvnw?|gradlew?|sbt|dotnet|bazel|swift|mix|composer|meson"
)
_CHECK_WORD = r"(?<![a-z])(?:tests?|lint|checks?|typecheck|vet|clippy|verify|validate|audit|smoke|e2e)(?![a-z])"
_BUILD_WORD = r"(?<![a-z])(?:build|compile|package|assemble)(?![a-z])"
_OPTIONS = r"(?: (?:-[Cf] \S+|-j \d+|[-+]\S+|\w+=\S*))*+"
_CHECK = (
    rf"(?:{_CHECKERS}|{_COMPILERS})(?: |$)"
    rf"|(?:{_TASK_RUNNERS}){_OPTIONS}(?: run| clean| nextest)?{_OPTIONS} (?!-)[\w:-]*?(?:{_CHECK_WORD}|{_BUILD_WORD})"
    rf"|g?make{_OPTIONS}(?: all)?{_OPTIONS}$"
    rf"|(?:docker|podman|kubectl)(?: compose)? (?:exec|run) .* (?:{_CHECKERS})(?: |$)"
    rf"|\S*?(?:{_CHECK_WORD}|{_BUILD_WORD})"
    r"|(?!(?:git|chmod|chown|\w*db|psql|mysql|find|tar|pkill|killall|pushd|which) )"
    rf"\S+(?: \w+\.py)? {_CHECK_WORD}(?: |$)"
    r"|(?:docker|podman|mkdocs) build |.* --?(?:check|check-only|exit-code)(?: |$)"
)
_SETS_UP_OR_WAIVES = (
    r"(?<![a-z/])(?:install|add|up|down|fetch|checkout|switch|fix|setup|prepare|init|seed|start|stop|deps|write)(?![a-z])"
    r"| --(?:version|help|exit-zero|collect-only|list|watch)\b| clean$|[-:_]clean\b|\bclean[-:_]"
)
_TESTS = r"(?:grep|diff|cmp|git diff|git grep) (?:\S+ )*?(?:-[A-Za-z]*[qs]|--quiet|--exit-code)"
_PROBES = r"curl(?!.* (?:-[a-zA-Z]*[oOdXT]|--output|--data)).* (?:-[a-zA-Z]*f|--fail)"
_REPORTS_OR_TIDIES = (
    r"(?:file|du|df|pwd|tree|wc|cat|head|tail|date|uname|env|size|ls -\w*l\w*|ls$|rm|rmdir|kill|pkill|popd|cd|touch"
    r"|deactivate|git (?:status|log|stash pop|clean)|ccache -s"
    r"|(?:docker|podman)(?:[ -]compose)?(?: -f \S+)? (?:down|stop|rm|rmi|kill|logs|ps|images))(?: |$)"
)
_FORMATS = (
    r"jq(?!.* (?:-[a-zA-Z]*e|--exit-status))(?!.*error)|awk(?!.*exit)(?!.* -f)"
    r"|e?grep -[A-Za-pr-z]*v[A-Za-pr-z]* (?!-q)"
)
_MAY_JUDGE = (
    r"(?:[ef]?grep|rg|[jy]q|[gm]?awk|sed|sort|diff|cmp|xargs|read|\[|\w*sh|python[\d.]*|node|perl|ruby|php|\w+sum"
    rf"|docker|kubectl|curl|gh|git|tap\S*|tparse|faucet|gotestfmt|reviewdog|{_TASK_RUNNERS})(?: |$)"
    rf"|.*(?:{_CHECK_WORD}|fail|exit|error|strict|assert|expect|threshold|baseline|ratchet|gate|diff|\bmin\b|\bmax\b)"
)
# Each row has some programs, a pattern for the rest of the line, and how to make them fail.
_PRINTS_FAULTS = (
    (("gofmt", "goimports", "gofumpt"), r"(?!.* -w\b).* -l\b", ""),
    (("git status",), r".* (?:--porcelain|--short|-s\b)", ""),
    (("black", "isort"), r"(?!.* (?:--check|-c\b)).* --diff\b", "add `--check`"),
    (("terraform fmt", "tofu fmt"), r"(?!.* --?check).* --?(?:diff|write=false)", "add `-check`"),
    (("clang-format",), r"\S*(?!.* --?Werror).* (?:--?dry-run|-n)\b", "add `--Werror`"),
    (("golint",), r"(?!.* -set_exit_status)(?: |$)", "add `-set_exit_status`"),
)
_PRINTS_AN_ANSWER = (
    (("git diff",), r"(?!.* --(?:exit-code|quiet|check|no-index))(?: |$)", "add `--exit-code`"),
    (("git",), r" (?:status|cherry|stash list|clean -\w*n|ls-files(?!.* --error-unmatch))", ""),
    (("git tag", "git branch"), r" .*(?<= )(?:-l|--list|--points-at|--contains|--(?:no-)?merged|--show-current)", ""),
    (("find",), r" (?!.* -(?:exec|ok|delete)).* -(?:i?name|i?path|newer|type|size|empty|m(?:time|min))\b", ""),
    (("gh",), r" (?:pr|issue|run|release) list", ""),
    (("docker ps", "docker images"), r" .*(?:-f|--filter)", ""),
    (("pip list", "pip3 list"), r".* --outdated", ""),
    (("jq",), r"(?!.* (?:-[a-zA-Z]*e|--exit-status))(?!.*error).* (?:[=!<>]=|[<>]) ", "add `-e`"),
    (("flake8", "ruff", "pylint", "bandit"), r" .*--exit-zero", "remove `--exit-zero`"),
)
_TEST_THE_OUTPUT = 'test its output, as in `test -z "$(…)"`'
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_MOST_WORDS = 30


def command_line(call: Call) -> str:
    """Returns the line of the program that does the work, as `pytest -q` for `uv run .venv/bin/pytest -q`."""
    return call.derived(_without_wrappers)


def _without_wrappers(call: Call) -> str:
    return re.sub(rf"^{_WRAPPERS}(?:\S*/)?", "", " ".join(call.heads[:_MOST_WORDS]))


def is_known_program(line: str) -> bool:
    """Tells whether the line starts with a checker, a task runner or a script."""
    return re.match(rf"(?:{_CHECKERS}|{_TASK_RUNNERS}|ruff|\S*\.sh)(?: |$)", line) is not None


def always_succeeds(call: Call) -> bool:
    return call.program in _SUCCEED or call.heads in (["exit", "0"], ["wait"])


def prepares(call: Call) -> bool:
    return always_succeeds(call) or call.program in _PREPARE


def reports_or_tidies(call: Call) -> bool:
    """Tells whether it is what people put after a check, and do not mean as one."""
    return always_succeeds(call) or re.match(_REPORTS_OR_TIDIES, command_line(call)) is not None


def sets_up(call: Call) -> bool:
    return prepares(call) or re.search(_SETS_UP_OR_WAIVES, command_line(call)) is not None


def is_check(call: Call) -> bool:
    """Tells whether it tests, lints or builds, by its name or its task's."""
    return not (sets_up(call) or is_condition(call)) and re.match(_CHECK, command_line(call)) is not None


def is_condition(call: Call) -> bool:
    """Tells whether it asks a question, which may be a check or only choose what runs next."""
    return call.program in _CONDITIONS or is_test(call)


def is_test(call: Call) -> bool:
    """Tells whether it is run for its status, as `[`, `grep -q` and `curl --fail` are."""
    is_bracket = call.program in ("[", "[[", "test")
    return is_bracket or re.match(f"{_TESTS}|{_PROBES}", command_line(call)) is not None


def copies_input(call: Call) -> bool:
    """Tells whether it succeeds whatever it reads. `sort` and `sed` can be asked to fail."""
    line = " ".join(call.heads)
    return call.program in _COPY_INPUT and not re.match(r"sort.* (?:-\w*[cC]|--check)|sed.*[qQ] ?[1-9]", line)


def may_judge_input(call: Call) -> bool:
    """Tells whether it may fail by what it reads. A project's own script may."""
    line = command_line(call)
    if copies_input(call) or re.match(_FORMATS, line):
        return False
    is_own = re.search(r"[/$]", call.program) or re.match(r"\S*\.|-", line) or call.program.startswith("python")
    return bool(is_own or re.match(_MAY_JUDGE, line))


def remedy_for_listing(call: Call, is_only_check: bool) -> str | None:
    """Says how to make a program fail that only prints what it finds.

    Some of them are also run just for their output, so they count only when nothing else can be the check.
    """
    line = command_line(call)
    for names, rest, remedy in _PRINTS_FAULTS + _PRINTS_AN_ANSWER if is_only_check else _PRINTS_FAULTS:
        if line.startswith(names) and re.match(f"(?:{'|'.join(names)}){rest}", line):
            return remedy or _TEST_THE_OUTPUT
    return None


def seconds_slept(call: Call) -> float:
    time = re.fullmatch(r"(?a)sleep (\d{1,9}(?:\.\d+)?)([smhd]?)", " ".join(call.heads))
    return float(time[1]) * _SECONDS[time[2]] if time else 0
