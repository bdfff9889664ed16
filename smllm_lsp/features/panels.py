"""Our own requests, for an editor's diagram and walk panel. docs/server.md has their form."""

from bisect import bisect_right
from collections import Counter

from attrs import define, field
from lsprotocol import types as lsp

from smllm_core.engine.actions import run_text
from smllm_core.engine.offers import Offer, OfferedParam
from smllm_core.engine.script import Step
from smllm_core.engine.walk import Turn, Walk, walk
from smllm_core.explore.diagram import Edge, diagram
from smllm_core.explore.sample_params import sample
from smllm_core.model.parts import text_of
from smllm_core.model.words import BUILT_IN_EVENTS
from smllm_lsp.context import Context

GRAPH = "smllm/graph"
WALK = "smllm/walk"

Json = dict[str, object]


@define
class GraphParams:
    text_document: lsp.TextDocumentIdentifier


@define
class WalkStep:
    event: str
    params: dict[str, str] = field(factory=dict)
    guards: dict[str, bool] = field(factory=dict)


@define
class WalkParams:
    text_document: lsp.TextDocumentIdentifier
    steps: list[WalkStep] = field(factory=list)


def graph(context: Context, _: GraphParams) -> Json | None:
    if not (machine := context.machine):
        return None
    picture, counts = diagram(machine), _findings_by_state(context)
    states = [
        vertex.as_json()
        | {
            "description": text_of(vertex.state.description),
            "range": context.positions.range(vertex.state.at.extent),
            "nameRange": context.positions.range(vertex.state.at.label.span),
            "errors": counts[vertex.state.name, "error"],
            "warnings": counts[vertex.state.name, "warning"],
            "transitions": [_edge(context, edge) for edge in vertex.edges],
        }
        for vertex in picture.vertices
    ]
    return picture.as_json() | {
        "version": context.document.version,
        "parses": context.analysis.parses,
        "states": states,
    }


def _findings_by_state(context: Context) -> Counter[tuple[str, str]]:
    assert context.machine
    extents = sorted((state.at.extent, name) for name, state in context.machine.states.items())
    counts: Counter[tuple[str, str]] = Counter()
    for finding in context.analysis.findings:
        if (span := finding.location.span) and (
            after := bisect_right(extents, span.start, key=lambda each: each[0].start)
        ):
            extent, name = extents[after - 1]
            counts[name, finding.level] += span.start <= extent.end
    return counts


def _edge(context: Context, edge: Edge) -> Json:
    at = edge.transition.at if len(edge.choices.transitions) > 1 else edge.choices.at
    return edge.as_json() | {
        "id": edge.transition.at.path,
        "kind": edge.kind,
        "condition": edge.condition or None,
        "stays": edge.stays,
        "range": context.positions.range(at.through.span if at.through else at.extent),
    }


def play(context: Context, params: WalkParams) -> Json | None:
    if not (machine := context.machine):
        return None
    played = walk(machine, (Step(step.event, tuple(step.params.items()), step.guards) for step in params.steps))
    instance, path = played.turns[-1].reply.instance, context.document.path
    root = next((root for root in sorted(context.workspace.roots, reverse=True) if path.is_relative_to(root)), None)
    unstarted = Walk(machine)
    return {
        "start": _offer(unstarted, unstarted.offers()[0]),
        "turns": [_turn(turn) for turn in played.turns],
        "state": instance and instance.state,
        "completed": instance is not None and instance.status == "completed",
        "offers": [_offer(played, offer) for offer in played.offers()],
        "command": played.command((path.relative_to(root) if root else path).as_posix()),
    }


def _turn(turn: Turn) -> Json:
    reply = turn.reply
    return reply.as_json() | {
        "step": str(turn.step),
        "host": turn.host,
        "error": reply.error,
        "notRun": turn.not_run,
        "entered": reply.trace.entered if reply.ok else [],
        "taken": [transition.at.path for transition in reply.trace.taken] if reply.ok else [],
    }


def _offer(played: Walk, offer: Offer) -> Json:
    return {
        "event": offer.event,
        "description": offer.description,
        "host": offer.host,
        "builtIn": offer.event in BUILT_IN_EVENTS,
        "params": [_param(param) for param in offer.params],
        "guards": [{"id": guard.at.path, "run": run_text(guard)} for guard in played.guards_ahead(offer.event)],
    }


def _param(param: OfferedParam) -> Json:
    facts = {key: getattr(param, key) for key in ("name", "required", "description", "enum", "pattern", "json")}
    return facts | {"example": sample(param) if param.required else None}
