"""The step function. It changes nothing, and reaches commands and prompt files only through the caller's world."""

from smllm_core.engine.entering import check_saved_state, entrance
from smllm_core.engine.move import Move
from smllm_core.engine.offers import Offer, built_in_offers, event_offer, fallback_from, offers
from smllm_core.engine.params import Params, Refusal, checked
from smllm_core.engine.reply import Response, Trace
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.text import Value
from smllm_core.engine.world import Setup, World


def fire(setup: Setup, session: Session, event: str, params: Params, world: World) -> Response:
    """Fires an event. The setup must hold the machine of the session's active instance."""
    current = _Step(setup, session, event, world)
    try:
        instance = session.active
        return current.in_state(instance, params) if instance else current.in_idle(params)
    except Refusal as refusal:
        trace = Trace(notes=_lost_state_note(setup, session), guards=current.trace.guards)
        return Response(setup, "view", session, session.active, trace, str(refusal))


def view(setup: Setup, session: Session, world: World) -> Response:
    """Where the session stands, with no event fired and no command run."""
    trace = Trace(notes=_lost_state_note(setup, session))
    if instance := session.active:
        machine = setup.machines[instance.machine]
        if state := machine.states.get(instance.state):
            Move(machine, session, instance, "", world, trace).recall_prompts(state)
    return Response(setup, "view", session, instance, trace)


def _lost_state_note(setup: Setup, session: Session) -> list[str]:
    instance = session.active
    if instance is None or instance.state in (states := setup.machines[instance.machine].states):
        return []
    lost = f"Saved state {instance.state} no longer exists in {instance.machine}."
    return [f"{lost} Fire pause, then enter with a state: {', '.join(states)}."]


class _Step:
    def __init__(self, setup: Setup, session: Session, event: str, world: World) -> None:
        self.setup, self.session, self.event, self.world = setup, session, event, world
        self.trace = Trace()

    def in_idle(self, params: Params) -> Response:
        setup, session, trace = self.setup, self.session, self.trace
        if self.event == "enter":
            instance, state, trace.how, note = entrance(setup, session, params)
            trace.params = [Value(*param) for param in params]
            trace.notes = [note] if note else []
        else:
            checked(self._offer(offers(setup, session), "in idle"), params)
            if self.event == "listPaused":
                return Response(setup, "paused list", session, None, trace)
            instance = setup.waiting(session, "interrupted")[0]
            check_saved_state(setup.machines[instance.machine], instance)
            state, trace.how = instance.state, "resume"
        move = self._move(instance)
        move.enter(state)
        return self._arrival(move)

    def in_state(self, instance: Instance, params: Params) -> Response:
        move, event, trace = self._move(instance), self.event, self.trace
        machine, source = move.machine, instance.state
        trace.how = "resume" if event == "resume" else f"{event} from {source}"
        if machine.is_host_event(event) and not self.setup.hosted:
            raise Refusal(f"{event} is an event that only the host fires (offered: {self._offered()})")
        if (state := machine.states.get(source)) and event in state.on:
            trace.params = checked(event_offer(machine, state, state.on[event]), params)
            if not move.take(state, state.on[event]):
                raise Refusal(f"no transition of {event} matched in {source}; nothing changed")
            return self._arrival(move)
        trace.params = checked(self._offer(built_in_offers(machine, instance), "here"), params)
        if event == "yield":
            trace.notes.append(f"Yielded: staying in {source}. You can end your turn.")
            return Response(self.setup, "yield", self.session, instance, trace)
        if event == "resume" and instance.way_back:
            return self._detour(move, instance.way_back, way_back=None)
        if event == "unmatched" and (fallback := fallback_from(machine, source)):
            return self._detour(move, fallback.name, way_back=source)
        return self._put_aside(move)

    def _offer(self, offered: list[Offer], where: str) -> Offer:
        for offer in offered:
            if offer.event == self.event:
                return offer
        raise Refusal(f"{self.event} is not offered {where} (offered: {self._offered()})")

    def _offered(self) -> str:
        return ", ".join(offer.event for offer in offers(self.setup, self.session) if not offer.host)

    def _move(self, instance: Instance) -> Move:
        return Move(self.setup.machines[instance.machine], self.session, instance, self.event, self.world, self.trace)

    def _detour(self, move: Move, target: str, way_back: str | None) -> Response:
        """Into the fallback, or back out of it."""
        source = move.instance.state
        move.exit(target)
        move.instance = move.instance._replace(way_back=way_back)
        move.enter(target, source)
        return self._arrival(move)

    def _arrival(self, move: Move) -> Response:
        move.settle()
        return Response(self.setup, "arrival", self.session.updated(move.instance), move.instance, self.trace)

    def _put_aside(self, move: Move) -> Response:
        move.exit()
        session, instance, notes = self.session, move.instance, self.trace.notes
        where = f"{self.setup.title(instance)} at {instance.state}"
        if self.event == "pause":
            notes.append(f"Paused {where}.")
            instance = instance._replace(status="paused")
        else:
            if earlier := session.first("interrupted"):
                notes.append(f"Paused the previously interrupted {earlier.label}.")
                session = session.updated(earlier._replace(status="paused"))
            notes.append(f"Interrupted {where}. Handle the request, then fire resume from idle.")
            instance = instance._replace(status="interrupted")
        return Response(self.setup, "view", session.updated(instance), None, self.trace)
