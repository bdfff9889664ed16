"""What bash understands in a script, and a POSIX shell such as dash does not."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from smllm_core.embedded.programs import command_line
from smllm_core.embedded.script import Call, Operator, Script, Token, Word

_PROGRAMS = {
    "[[": "write `[ … ]`",
    "source": "write `.` and a path with a `/`",
    "function": "write `name() { … }`",
    "let": "write `name=$((…))`",
    **dict.fromkeys(("declare", "typeset"), "assign the variable plainly"),
    **dict.fromkeys(("pushd", "popd"), "use `cd` inside `( … )`"),
    **dict.fromkeys(("mapfile", "readarray"), "use `while read`"),
    "disown": "start the command with `nohup`",
    "shopt": "do without the option",
}
_TOUCHING = {
    "&>": "write `> file 2>&1`",
    "&>>": "write `>> file 2>&1`",
    "|&": "write `2>&1 |`",
    ";&": "repeat the commands",
    **dict.fromkeys(("<(", ">("), "go through a pipe or a file"),
}
_OPTIONS = {
    "read": r"-r?[adnNstu]\w*",
    "printf": "-v",
    "wait": "-n",
    "export": "-f",
    "exec": "-[acl]",
    "type": "-[aPpt]",
    **dict.fromkeys(("local", "readonly"), "-[aAinr]"),
}
_VARIABLES = ("PIPESTATUS", "BASH_SOURCE", "BASH_REMATCH", "RANDOM", "SECONDS", "EUID", "OSTYPE")
_ITEM = r'[\w./*+@$"-]*'
_BRACES = rf"\{{(?:\w+\.\.\w+(?:\.\.\d+)?|{_ITEM}(?:,{_ITEM})+)\}}"
# These programs read braces themselves, so it does no harm that `sh` leaves them alone.
_READS_BRACES = (
    r"(?:eslint|prettier|stylelint|markdownlint\S*|cspell|biome|mocha|jest|vitest|ava|rimraf|npm|pnpm|yarn|curl|rg|fd"
    r"|[jy]q|awk|helm|aws|gh|tox|parallel|ssh)(?: |$)|(?:e?grep|sed|expr|git grep) .*\{\d*,\d*\}"
)
_DEFINES = re.compile(r"[ \t]*\([ \t]*\)")
_IN_EXPANSION = re.compile(r"\$\{(?:![\w@*]|#?(?:\w+|[@*])(?:[\[/^,@]|:(?![-=?+])))")


class Bashism(NamedTuple):
    start: int
    end: int
    remedy: str
    posix: str | None = None
    """What can stand in its place."""


def bashisms(script: Script) -> list[Bashism]:
    """Returns them in order. A script has none if it asks which shell runs it, or is handed to another shell."""
    return script.derived(_find)


def _find(script: Script) -> list[Bashism]:
    if script.unclosed or "BASH_VERSION" in script.text:
        return []
    own = [region.tokens for region in script.regions if region.kind != "other shell"]
    words = {token for tokens in own for token in tokens if isinstance(token, Word)}
    defined = {name.head for tokens in own for name, after in pairwise(tokens) if after.head == "("}
    calls = (call for call in script.calls if call.words[0] in words and call.program not in defined - {"[["})
    found = [*(each for call in calls for each in _in_call(script, call)), *_in_expansions(script)]
    found += (each for call in script.calls if call.words[0] in words for each in _in_function_name(script, call))
    found += (each for tokens in own for each in _in_tokens(tokens))
    return sorted(set(found), key=lambda each: (each.start, each.end, each.remedy))


def _in_call(script: Script, call: Call) -> Iterator[Bashism]:
    for word in call.words[: len(call.words) - len(call.command)]:
        if appending := re.match(r"\w+\+=(?!$)", word.head):
            yield Bashism(word.start, word.start + appending.end(), 'write `name="$name…"`')
    if not (command := call.command):
        return
    program, *arguments = command
    is_pattern = script.text.startswith((")", "|"), program.end) and not arguments
    if program.head in _PROGRAMS and not is_pattern:
        is_path = program.head == "source" and arguments and "/" in arguments[0].head
        yield Bashism(program.start, program.end, _PROGRAMS[program.head], "." if is_path else None)
    elif arguments and program.head in _OPTIONS and re.fullmatch(_OPTIONS[program.head], arguments[0].head):
        yield Bashism(program.start, arguments[0].end, "do without that option")
    yield from _brace_lists(call)
    for index, word in enumerate(arguments):
        if program.head in ("[", "test") and word.head == "==" and index and arguments[index - 1].head != "=":
            yield Bashism(word.start, word.end, "write `=`", "=")
        elif program.head == "set" and word.head == "pipefail":
            yield Bashism(word.start, word.end, "save the output in a file, and check that afterwards")
        elif program.head == "trap" and index and re.fullmatch(r"ERR|DEBUG|RETURN|SIG[A-Z]+", word.head):
            signal = word.head.removeprefix("SIG") if word.head.startswith("SIG") else None
            yield Bashism(word.start, word.end, f"write `{signal}`" if signal else "trap `EXIT`", signal)


def _in_function_name(script: Script, call: Call) -> Iterator[Bashism]:
    name, *others = call.words
    if (
        not others
        and _DEFINES.match(script.text, name.end)
        and not re.fullmatch(r"(?a)[A-Za-z_]\w*(?:\+?=)?", name.head)
    ):
        yield Bashism(name.start, name.end, "use only letters, digits and `_` in a function's name")


def _brace_lists(call: Call) -> Iterator[Bashism]:
    words = call.command[1:] if call.program == "for" else call.arguments
    lists = [word for word in words if "{" in word.head and re.search(_BRACES, word.bare)]
    if lists and not re.match(_READS_BRACES, command_line(call)):
        yield from (Bashism(word.start, word.end, "write the words out") for word in lists)


def _in_tokens(tokens: list[Token]) -> Iterator[Bashism]:
    for token in tokens:
        if token.head == "<<<":
            yield Bashism(token.start, token.end, "pipe `printf '%s\\n' …` into the command")
        elif isinstance(token, Word) and token.head.startswith("$'"):
            yield Bashism(token.start, token.start + 2, "use `printf`")
    for index, (one, other) in enumerate(pairwise(tokens)):
        if one.end == other.start and isinstance(other, Operator):
            if isinstance(one, Operator) and (remedy := _TOUCHING.get(one.head + other.head)):
                yield Bashism(one.start, other.end, remedy)
            elif other.head == "(" and re.fullmatch(r"[A-Za-z_]\w*\+?=", one.head):
                yield Bashism(one.start, other.end, "use `set -- …` in place of an array")
            elif one.head == other.head == "(" and _closes_twice(tokens[index + 2 : index + 40]):
                yield Bashism(one.start, other.end, "use `[ … ]`, or `$(( … ))`")


def _closes_twice(tokens: list[Token]) -> bool:
    """Tells whether the first `)` has another straight after it, unlike in `((a) | b)`."""
    pairs = ((one, other) for one, other in pairwise(tokens) if one.head == ")")
    return next((other.head == ")" and one.end == other.start for one, other in pairs), False)


def _in_expansions(script: Script) -> Iterator[Bashism]:
    for braces in script.braces:
        if not braces.is_foreign and _IN_EXPANSION.match(script.text, braces.opened_at):
            is_indirect = braces.name == "!"
            remedy = "use `printenv` or `eval`" if is_indirect else "use `#` or `%` in it, or `sed`, `cut` or `tr`"
            yield Bashism(braces.opened_at, braces.closed_at, remedy)
    assigned = script.assigned()
    for use in script.expansions:
        if use.name in _VARIABLES and not use.is_foreign and use.name not in assigned and use.operator != "-":
            yield Bashism(use.opened_at, use.closed_at, "do without that variable")
