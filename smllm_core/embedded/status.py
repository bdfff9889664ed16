"""Whether a script's exit status comes from the check in it."""

import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from smllm_core.embedded import loops, programs
from smllm_core.embedded.grammar import Chain, Commands, Compound, Pipeline, pipelines_in, stages_in, tree_of
from smllm_core.embedded.options import Options, OptionsInForce
from smllm_core.embedded.script import Call, Script

_LEAVE = ("exit", "return", "exec", "eval", "kill")
_OUTPUT_FILE = r"(?:(?<![2>])>>? ?|\btee (?:-a )?)(?!/dev/null)([^\s;|&>]+)"
_REPORT_OPTION = r"(?:xml|json|report|out(?:put)?)[= ]"


class Mask(NamedTuple):
    """What hides a failure.

    A `discarded` check has a later command whose status counts in its place, an `exempt` one has that in spite of
    `set -e`, and a `repeated` one has the later rounds of its loop. A `listing` prints what it finds, and succeeds.
    """

    kind: Literal["pipe", "fallback", "ending", "background", "discarded", "exempt", "repeated", "listing"]
    start: int
    end: int
    before: int = 0
    """Where the command before it ends."""
    remedy: str = ""


def hidden_failure(script: Script, options: str = "", timeout: float = math.inf) -> Mask | None:
    """`options` are the words between the program and the script. The shell is stopped after `timeout` seconds."""
    known = script.derived(_known_masks)
    if (options, timeout) not in known:
        known[options, timeout] = _hidden_failure(script, options, timeout)
    return known[options, timeout]


def _known_masks(script: Script) -> dict[tuple[str, float], Mask | None]:
    return {}


def _hidden_failure(script: Script, options: str, timeout: float) -> Mask | None:
    if not tree_of(script).commands or re.search(r"\bERR\b|PIPESTATUS|pipestatus", script.text):
        return None
    if not options:
        return _Status(script, Options(), timeout).mask()
    own_options = re.search(r"(?:^| )[-+]\w.*", re.split(r"(?:^|[ /])(?:ba|da|z|k|a)?sh ", options)[-1])
    return _Status(script, Options().after(own_options[0].split() if own_options else []), timeout).mask()


def only_talks(script: Script) -> bool:
    """Tells whether all its commands are such as `echo`."""
    return all(map(programs.always_succeeds, script.calls))


class _Status:
    def __init__(self, script: Script, options: Options, timeout: float) -> None:
        self._text, self._commands, self._timeout = script.text, tree_of(script).commands, timeout
        self._options = OptionsInForce(script, options)
        blocks = (stage for stage in stages_in(self._commands) if isinstance(stage, Compound))
        self._functions = {block.words[0].head for block in blocks if block.keyword == "function"}

    def mask(self) -> Mask | None:
        if not any(map(_checks, self._commands)):
            return None
        if not (self._can_fail(self._commands) or self._fails_in_other_ways()):
            return self._last_mask()
        lost = iter(()) if "$?" in self._text else self._lost_checks(self._commands)
        return self._piped_check() or next(lost, None) or self._listing()

    # Whether it can fail at all

    def _can_fail(self, commands: Commands) -> bool:
        earlier = (chain for chain in commands[:-1] if not _sets_up(chain))
        return any(map(self._may_end_in_failure, earlier)) or (bool(commands) and self._chain_can_fail(commands[-1]))

    def _fails_in_other_ways(self) -> bool:
        """A trap may set the status. A `${NAME:?}` may be all that the script is meant to check."""
        is_only_check = re.search(r"\$\{\w+:?\?", self._text) and not any(map(_is_check, pipelines_in(self._commands)))
        return bool(is_only_check or re.search(r"\btrap\b", self._text))

    def _may_end_in_failure(self, chain: Chain) -> bool:
        stops = any(self._options.at(pipeline).errexit for pipeline in pipelines_in([chain]))
        return (stops and self._chain_can_fail(chain)) or any(map(self._may_leave, stages_in([chain])))

    def _may_leave(self, stage: Call | Compound) -> bool:
        """Tells whether it may exit with a failure, or wait until it is stopped. A function's body is not known."""
        if isinstance(stage, Compound):
            return stage.keyword == "function" or loops.waits(stage, self._timeout)
        return stage.program in _LEAVE and stage.heads != ["exit", "0"]

    def _chain_can_fail(self, chain: Chain) -> bool:
        can_fail = may_have_left = False
        for pipeline in chain.pipelines:
            fails = self._pipeline_can_fail(pipeline)
            if can_fail or not pipeline.follows_failure:
                may_have_left |= any(map(self._may_leave, stages_in([Chain([pipeline], None)])))
            can_fail = (can_fail and fails) if pipeline.follows_failure else (can_fail or fails)
        return (can_fail or may_have_left) and not chain.in_background

    def _pipeline_can_fail(self, pipeline: Pipeline) -> bool:
        last = pipeline.stages[-1]
        if pipeline.negated or (self._options.at(pipeline).pipefail and len(pipeline.stages) > 1):
            return True
        if isinstance(last, Compound):
            return self._may_leave(last) or any(map(self._can_fail, last.bodies))
        if not last.command and any("$(" in word.head or "`" in word.head for word in last.words):
            return True
        return not (programs.always_succeeds(last) or self._hides_in_pipe(pipeline))

    def _hides_in_pipe(self, pipeline: Pipeline) -> bool:
        """Any program may only format a check's output. Behind anything else, only those that we know count."""
        first, last = pipeline.stages[0], pipeline.stages[-1]
        if first is last or not isinstance(last, Call) or pipeline.negated or self._options.at(pipeline).pipefail:
            return False
        if programs.copies_input(last):
            return not _prepares(pipeline)
        is_check = isinstance(first, Call) and programs.is_check(first)
        return is_check and not (programs.may_judge_input(last) or last.program in self._functions)

    # What to blame when it cannot fail

    def _last_mask(self) -> Mask | None:
        """Blames the first of the commands at the end that hide the last check."""
        chains = self._commands
        index = max(at for at, chain in enumerate(chains) if _checks(chain))
        chain = chains[index]
        if chain.in_background and chain.ending:
            return Mask("background", chain.ending.start, chain.ending.end, chain.pipelines[-1].end)
        if self._chain_can_fail(chain):
            following = chains[index + 1].pipelines[0]
            return Mask("ending", following.start, following.end, chain.pipelines[-1].end)
        return self._mask_in(chain)

    def _mask_in(self, chain: Chain) -> Mask:
        for at in reversed(range(1, len(chain.pipelines))):
            before, last = chain.pipelines[at - 1 : at + 1]
            if last.joint and last.follows_failure and self._chain_can_fail(Chain(chain.pipelines[:at], None)):
                return Mask("fallback", last.joint.start, last.end, before.end)
        piped = next(filter(self._hides_in_pipe, chain.pipelines), None)
        first = chain.pipelines[0]
        return _pipe_mask(piped) if piped else Mask("fallback", first.start, first.end, first.start)

    # Checks that are lost though something else can fail

    def _piped_check(self) -> Mask | None:
        """In `cd web && npm test | tail` the check cannot fail, though something else can."""
        *earlier, last = _without_talk(self._commands[-1].pipelines)
        if not self._hides_in_pipe(last) or last.follows_failure:
            return None
        is_only_check = all(map(_prepares, [*earlier, *pipelines_in(self._commands[:-1])]))
        return _pipe_mask(last) if is_only_check or _is_check(last) else None

    def _lost_checks(self, commands: Commands) -> Iterator[Mask]:
        last_work = self._last_work() if commands is self._commands and len(commands) > 1 else None
        for index, chain in enumerate(commands):
            if chain.in_background:
                continue
            if index + 1 < len(commands):
                yield from self._lost_before_next(chain, is_last_work=index == last_work)
            for pipeline in chain.pipelines:
                yield from self._lost_inside(pipeline, chain)

    def _last_work(self) -> int | None:
        """Finds the chain after which the script only reports and tidies, unless it has a check before that."""
        chains = self._commands
        index = max((at for at, chain in enumerate(chains) if not _is_afterthought(chain)), default=0)
        earlier = [chain for chain in chains[:index] if not _sets_up(chain)]
        has_check = any(map(_is_check, pipelines_in(earlier))) or any(map(self._may_leave, stages_in(earlier)))
        return None if has_check else index

    def _lost_before_next(self, chain: Chain, is_last_work: bool) -> Iterator[Mask]:
        """The last command that does any work is taken for a check, even when we do not know its program."""
        if any(pipeline.follows_failure for pipeline in chain.pipelines) or _decides(chain):
            return
        for pipeline in chain.pipelines:
            first, is_last = pipeline.stages[0], pipeline is chain.pipelines[-1]
            if isinstance(first, Compound) and is_last:
                yield from self._lost_at_end_of(first, pipeline)
            if not isinstance(first, Call) or first.program in self._functions:
                continue
            # Before `&&`, a test only chooses what runs.
            is_test = is_last and _is_test(pipeline)
            is_kept = not is_last_work and self._may_be_read_later(pipeline)
            is_work = is_last_work and is_last and not programs.sets_up(first) and not programs.is_condition(first)
            if is_kept or not (is_test or is_work or (programs.is_check(first) and not pipeline.negated)):
                continue
            if self._hides_in_pipe(pipeline):
                yield _pipe_mask(pipeline)
            elif self._options.at(pipeline).errexit:
                if not self._options.stops_at(pipeline):
                    yield Mask("exempt", pipeline.start, pipeline.end)
            elif not self._is_waived(pipeline):
                yield Mask("discarded", pipeline.start, pipeline.end)

    def _lost_at_end_of(self, block: Compound, pipeline: Pipeline) -> Iterator[Mask]:
        """A block has the status of its last command, which is lost with it."""
        if block.keyword in ("(", "{", "if", "case") and len(pipeline.stages) == 1:
            for body in filter(None, () if self._options.at(pipeline).errexit else block.bodies):
                if not body[-1].in_background:
                    yield from self._lost_before_next(body[-1], is_last_work=False)

    def _may_be_read_later(self, pipeline: Pipeline) -> bool:
        """Tells whether it writes a report, or a file that a later command names or a later script may read."""
        text = self._text[pipeline.start : pipeline.end]
        if not (file := re.search(_OUTPUT_FILE, text)):
            return re.search(_REPORT_OPTION, text) is not None
        return any(self._text.find(sign, pipeline.end) >= 0 for sign in (file[1].strip("\"'"), "./", ".py", ".sh", "*"))

    def _is_waived(self, pipeline: Pipeline) -> bool:
        """Between `set +e` and `set -e`, a failure is meant to be ignored."""
        return self._options.first_off < pipeline.start < self._options.last_on

    def _lost_inside(self, pipeline: Pipeline, chain: Chain) -> Iterator[Mask]:
        block = pipeline.stages[-1]
        if not isinstance(block, Compound) or pipeline.negated or _is_given_up(chain) or loops.is_retry(block):
            return
        for body in filter(None, block.bodies):
            if not _decides(body[-1]):
                yield from self._lost_checks(body)
            last = body[-1].pipelines[-1]
            is_unheeded = len(body[-1].pipelines) == 1 and not (self._options.stops_at(last) or body[-1].in_background)
            if loops.goes_through_items(block) and is_unheeded and last.call and _is_check(last):
                yield Mask("repeated", last.start, last.end)

    def _listing(self) -> Mask | None:
        pipelines = _without_talk([pipeline for chain in self._commands for pipeline in chain.pipelines])
        work = [pipeline for pipeline in pipelines if not _prepares(pipeline)]
        if any(pipeline.follows_failure or pipeline.negated for pipeline in pipelines):
            return None
        for pipeline in work:
            if (call := pipeline.call) and (remedy := programs.remedy_for_listing(call, len(work) == 1)):
                # A later command may run the program again, or read what it wrote.
                is_used = call.program in self._text[pipeline.end :] or ">" in self._text[pipeline.start : pipeline.end]
                is_aside = call.program == "git" and any(_is_check(other) for other in work)
                if not is_aside and (pipeline is pipelines[-1] or not (is_used or call.program == "git")):
                    return Mask("listing", pipeline.start, pipeline.end, remedy=remedy)
                return None
        return None


# What a chain or a pipeline is there for


def _checks(chain: Chain) -> bool:
    return not _sets_up(chain) and not all(map(_prepares, pipelines_in([chain])))


def _sets_up(chain: Chain) -> bool:
    """The failure of a chain such as `cd web || exit 1` is not the check's."""
    first, *rest = (pipeline.call.program if pipeline.call else None for pipeline in chain.pipelines)
    return first in ("cd", "set", "export") and all(program == "exit" for program in rest)


def _decides(chain: Chain) -> bool:
    """Tells whether it ends in a jump or an assignment, so that what comes before is a condition."""
    calls = (stage for stage in stages_in([Chain(chain.pipelines[-1:], None)]) if isinstance(stage, Call))
    return any(call.program in (*_LEAVE, "break", "continue", "") for call in calls)


def _is_given_up(chain: Chain) -> bool:
    """The failure of a chain that ends in `|| true` is meant to be ignored."""
    last = chain.pipelines[-1]
    return last.follows_failure and bool(last.call and programs.always_succeeds(last.call))


def _is_afterthought(chain: Chain) -> bool:
    return all(isinstance(stage, Call) and programs.reports_or_tidies(stage) for stage in stages_in([chain]))


def _without_talk(pipelines: list[Pipeline]) -> list[Pipeline]:
    """Leaves out those at the end that are such as `echo`."""
    end = len(pipelines)
    while end > 1 and (call := pipelines[end - 1].call) and programs.always_succeeds(call):
        end -= 1
    return pipelines[:end]


def _is_check(pipeline: Pipeline) -> bool:
    return isinstance(first := pipeline.stages[0], Call) and (programs.is_check(first) or programs.is_test(first))


def _is_test(pipeline: Pipeline) -> bool:
    """Nothing but its status can be the reason for a `!`, or for a command such as `grep -q`."""
    return isinstance(last := pipeline.stages[-1], Call) and (
        programs.is_test(last) or (pipeline.negated and not programs.sets_up(last))
    )


def _prepares(pipeline: Pipeline) -> bool:
    """Tells whether it checks nothing itself."""
    first, *others = pipeline.stages
    if isinstance(first, Compound):
        return True  # Its own pipelines count.
    return programs.prepares(first) and all(isinstance(each, Call) and programs.copies_input(each) for each in others)


def _pipe_mask(pipeline: Pipeline) -> Mask:
    last = pipeline.stages[-1]
    assert isinstance(last, Call)
    start, end = next(((word.start, word.end) for word in last.command or last.words), (pipeline.start, pipeline.end))
    return Mask("pipe", start, end, pipeline.start)
