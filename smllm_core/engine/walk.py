"""A walk through one machine, playing both the agent and the host. The machine may be partial."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from smllm_core.engine.actions import run_text
from smllm_core.engine.moments import Ended
from smllm_core.engine.offers import Offer, OfferedParam, offers
from smllm_core.engine.params import Params
from smllm_core.engine.reply import Response
from smllm_core.engine.session import Session
from smllm_core.engine.step import fire
from smllm_core.engine.steps import Step, scripted, simulate_arguments, with_enter
from smllm_core.engine.world import SIMULATED_SESSION, DryRun, World, alone, machine_id, next_conversation
from smllm_core.model.machine import Machine
from smllm_core.model.parts import text_of
from smllm_core.system.programs import command_line


class Turn(NamedTuple):
    step: Step
    """Its `guards` and `actions` are the outcomes that it met, in order."""
    host: bool
    reply: Response

    @property
    def not_run(self) -> list[str]:
        """The command actions that a real run would have started."""
        ended = self.reply.trace.each(Ended) if self.step.actions else ()
        return [run_text(command) for command, _ in ended if not command.is_guard]

    @property
    def matters(self) -> bool:
        """A refusal changes nothing, unless a command ran before it."""
        return self.reply.ok or bool(self.reply.trace.each(Ended))


class Walk:
    """A session of one machine with the turns that it has taken."""

    def __init__(self, machine: Machine, start: Session = SIMULATED_SESSION) -> None:
        self.machine, self._start = machine, start
        self.turns: list[Turn] = []

    @property
    def session(self) -> Session:
        return self.turns[-1].reply.session if self.turns else self._start

    def play(self, step: Step, world: World | None = None) -> Turn:
        """Takes one more turn. No command runs unless the given world runs it."""
        self.turns.append(play(self.machine, self.session, step, world))
        return self.turns[-1]

    def offers(self) -> list[Offer]:
        """What can be fired next, host events included. `enter` lacks `stateMachine`, which a walk fills in."""
        found = offers(alone(self.machine), self.session)
        return [self._enter_offer(offer) if offer.event == "enter" else offer for offer in found]

    def _enter_offer(self, offer: Offer) -> Offer:
        ref, entry_points = self.machine.ref, self.machine.entry_points
        params = [OfferedParam(ref.param, False, text_of(ref.description), pattern=text_of(ref.pattern))]
        if entry_points:
            params.append(OfferedParam("state", False, "An entry point to start at.", entry_points))
        return offer._replace(params=params)

    def command(self, file: str, *options: str) -> str:
        return simulate_command(file, [turn for turn in self.turns if turn.matters], *options)


def simulate_command(file: str, turns: Sequence[Turn], *options: str) -> str:
    """The command line that replays the turns. It goes on past a refusal, unless that is the last."""
    steps = [*(turn.step._replace(refused=not turn.reply.ok) for turn in turns[:-1]), *(one.step for one in turns[-1:])]
    traces = (turn.reply.trace for turn in turns)
    # A comparison that was told to pass would not do so by default.
    is_forced = any(
        one.passed and trace.by_params(one.command) is False for trace in traces for one in trace.each(Ended)
    )
    return command_line("simulate", file, *options, *simulate_arguments(steps, every_guard=is_forced))


def walk(machine: Machine, steps: Iterable[Step]) -> Walk:
    """Plays the steps, after an `enter` unless that is the first. It goes on past a refusal, and runs no command."""
    walked = Walk(machine)
    for step in with_enter(list(steps)):
        walked.play(step)
    return walked


def play(machine: Machine, session: Session, step: Step, world: World | None = None) -> Turn:
    world = world or scripted(step.guards, step.actions)
    params = _params_of_enter(machine, session, step) if step.event == "enter" else step.params
    caller = next_conversation(session) if step.takeover else session
    reply = fire(machine.derived(alone), caller, step.event, params, world)
    if step.takeover and not reply.ok:  # The walk stays with the conversation that has the instance.
        reply = reply._replace(session=session)
    met = with_outcomes(step, reply.trace.moments if isinstance(world, DryRun) else ())
    return Turn(met, machine.is_host_event(step.event), reply)


def _params_of_enter(machine: Machine, session: Session, step: Step) -> Params:
    """A step need not name the machine, nor a takeover the instance."""
    implied = {"stateMachine": machine_id(machine)}
    if step.takeover and session.instances:
        implied[machine.ref.param] = session.instances[0].label
    given = {name for name, _ in step.params}
    return [*((name, value) for name, value in implied.items() if name not in given), *step.params]


def with_outcomes(step: Step, moments: Iterable[object]) -> Step:
    guards: list[bool] = []
    actions: list[bool] = []
    for moment in moments:
        if isinstance(moment, Ended):
            (guards if moment.command.is_guard else actions).append(moment.passed)
    return Step(step.event, step.params, tuple(guards), tuple(actions), step.takeover, step.refused)
