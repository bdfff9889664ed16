"""From a path through the explorer's graph to steps that the real engine has played."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from smllm_core.engine.moments import Course, Entered, Fired, Jumped, Refused, Took, TookOver
from smllm_core.engine.offers import declared_offer
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.steps import Step
from smllm_core.engine.walk import Turn, Walk, with_outcomes
from smllm_core.engine.world import FIRST_ID, SIMULATED_SESSION, machine_id
from smllm_core.explore.explorer import ANY_JUMP, Happening, Move
from smllm_core.explore.param_values import UNNAMED, ParamValue, sample, samples
from smllm_core.model.machine import Machine

_Moments = list[Happening]


class Way(NamedTuple):
    """A run from its first `enter`, or from where a saved instance stands."""

    turns: Sequence[Turn]
    shortest: bool = True
    """False when not every shorter way was ruled out."""

    @property
    def steps(self) -> list[Step]:
        return [turn.step for turn in self.turns]

    @property
    def course(self) -> list[Course]:
        return [moment for turn in self.turns for moment in turn.reply.trace.course]


class NoValue(Exception):
    """No value could be made up for a param. Runs that hold `moment` need one."""

    def __init__(self, moment: Fired | Refused | ParamValue, param: str, state: str | None) -> None:
        self.moment = moment
        where = f" in {state}" if state else ""
        self.lack = f"the param {param} of {moment.event}{where}, and no value for it could be made up"


def played(machine: Machine, moves: Sequence[Move]) -> Way | None:
    """None when the engine does not do as the moves say, as when they give one instance two refs."""
    return played_as(machine, steps_for(machine, moves, None), moves, None)


def played_as(machine: Machine, steps: Sequence[Step], moves: Sequence[Move], saved: Instance | None) -> Way | None:
    walk = Walk(machine, _session_with(machine, saved) if saved else SIMULATED_SESSION)
    for step, moments in zip(steps, _by_step(moves), strict=True):
        reply = walk.play(step).reply
        course = [moment for moment in moments if isinstance(moment, Course) and moment != ANY_JUMP]
        if len(reply.session.instances) != 1 or reply.trace.course != course:
            return None
    return Way(walk.turns)


def steps_for(machine: Machine, moves: Sequence[Move], saved: Instance | None) -> list[Step]:
    """The steps that make these moves. It raises `NoValue` when one needs a param that cannot be made up."""
    return list(_Planner(machine, _by_step(moves), saved).steps())


def _session_with(machine: Machine, saved: Instance) -> Session:
    """An instance whose state is gone has no exit actions, so it may as well have been paused."""
    status = saved.status if saved.state in machine.states else "paused"
    return SIMULATED_SESSION.updated(
        saved._replace(id=FIRST_ID, machine=machine_id(machine), status=status, held_by=None)
    )


def _by_step(moves: Sequence[Move]) -> list[_Moments]:
    steps: list[_Moments] = []
    for moment in (moment for move in moves for moment in move.moments):
        if isinstance(moment, Fired | Refused):
            steps.append([])
        steps[-1].append(moment)
    return steps


def _required_params(machine: Machine) -> dict[str, dict[str, str | None]]:
    """A sample for each required param, by event. It is filled as the events are met."""
    return {}


class _Planner:
    """Gives each step its params and its commands' outcomes."""

    def __init__(self, machine: Machine, planned: list[_Moments], saved: Instance | None) -> None:
        self._machine, self._planned, self._ref_param = machine, planned, machine.ref.param
        self._state = saved.state if saved else None
        self._has_ref = saved is not None and saved.ref is not None
        accepted = self._refs_given([step for step in planned if isinstance(step[0], Fired)])
        self._ref = saved.ref if saved and self._has_ref else next((one.value for one in accepted), None)
        self._starts_with_ref = any(one.event == "enter" for one in accepted)
        # `setRef` refuses a ref that differs from the instance's own, so that needs one by then.
        for index, step in enumerate(planned):
            if isinstance(step[0], Refused):
                refused = self._refs_given([one for one in planned if isinstance(one[0], Refused)])
                self._ref = (
                    self._ref if self._ref is not None else self._other_ref(step[0], {one.value for one in refused})
                )
                earlier = (moment for one in planned[:index] for moment in one)
                self._starts_with_ref |= not any(isinstance(one, Took) and one.transition.sets_ref for one in earlier)
                break

    def _refs_given(self, steps: list[_Moments]) -> list[ParamValue]:
        carrying = {"enter", *self._machine.ref_events}
        given = (one for step in steps for one in step if isinstance(one, ParamValue) and one.event in carrying)
        return [one for one in given if one.param == self._ref_param and one.value != FIRST_ID]

    def _other_ref(self, refused: Refused, taken: Container[str | None]) -> str:
        [param] = (one for one in declared_offer(self._machine, refused.event).params if one.name == self._ref_param)
        if (ref := next((value for value in samples(param) if value not in taken), None)) is None:
            raise NoValue(refused, self._ref_param, self._state)
        return ref

    def steps(self) -> Iterator[Step]:
        for moments in self._planned:
            first, given = moments[0], self._given(moments)
            assert isinstance(first, Fired | Refused)
            params = self._of_enter(moments, given) if first.event == "enter" else self._of(first, given)
            step = Step(
                first.event, tuple(params.items()), takeover=TookOver() in moments, refused=isinstance(first, Refused)
            )
            yield with_outcomes(step, moments)
            for moment in moments:
                if isinstance(moment, Entered):
                    self._state = moment.state
                elif isinstance(moment, Took) and moment.transition.sets_ref and self._ref_param in params:
                    self._ref, self._has_ref = params[self._ref_param], True

    def _given(self, moments: _Moments) -> dict[str, str]:
        given = {}
        for value in (moment for moment in moments if isinstance(moment, ParamValue)):
            if value.value == UNNAMED:
                raise NoValue(value, value.param, self._state)
            if value.value is not None:
                given[value.param] = value.value
        return given

    def _of_enter(self, moments: _Moments, given: dict[str, str]) -> dict[str, str]:
        params, is_new = {}, self._state is None
        if is_new:
            self._has_ref = self._starts_with_ref
        if TookOver() not in moments and (self._has_ref or not is_new):
            params[self._ref_param] = self._ref if self._has_ref and self._ref is not None else FIRST_ID
        jumps = [moment.state for moment in moments if isinstance(moment, Jumped)]
        return params | given | ({"state": jumps[-1]} if jumps else {})

    def _of(self, first: Fired | Refused, given: dict[str, str]) -> dict[str, str]:
        machine, known = self._machine, self._machine.derived(_required_params)
        if first.event not in known:
            required = (param for param in declared_offer(machine, first.event).params if param.required)
            known[first.event] = {param.name: sample(param) for param in required}
        ref = {}
        if isinstance(first, Refused) and self._ref_param not in given:
            ref[self._ref_param] = self._other_ref(first, [self._ref])
        elif self._ref is not None and first.event in machine.ref_events:
            ref[self._ref_param] = self._ref
        params = {}
        for name, value in (known[first.event] | ref | given).items():
            if value is None:
                raise NoValue(first, name, self._state)
            params[name] = value
        return params
