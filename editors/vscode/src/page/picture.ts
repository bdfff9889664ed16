// What a graph's picture holds, before it is laid out.
import type { Graph, Spot, State, Transition } from "../protocol";

/** One line of text. Its style is a CSS class. */
export interface Line {
  text: string;
  style: "name" | "tag" | Transition["kind"] | "condition";
  /** For a line about a transition. */
  spot?: Spot;
  tooltip?: string;
}

export interface Box {
  name: string;
  kind: "waits" | "passes" | "final" | "missing";
  lines: Line[];
  description: string | null;
  errors: number;
  warnings: number;
}

/** All transitions of one kind from one state to another. */
export interface Arrow {
  source: string;
  target: string;
  kind: Transition["kind"];
  lines: Line[];
  /** Shares a trunk with the others of its kind into its target. */
  merges?: boolean;
}

export interface Picture {
  initial: string | null;
  boxes: Box[];
  arrows: Arrow[];
}

const LONGEST_NAME = 36;
const LONGEST_LABEL = 26;
/** From this many arrows into a state, their labels name it; from this many, they merge. */
const [CROWD, THRONG] = [5, 12];

export function pictureOf({ initial, states }: Graph): Picture {
  const arrows = states.flatMap(arrowsOf);
  markCrowds(arrows);
  const missing = new Set([...(initial === null ? [] : [initial]), ...arrows.map(({ target }) => target)]);
  for (const { name } of states) missing.delete(name);
  return { initial, arrows, boxes: [...states.map(boxOf), ...[...missing].map(missingBox)] };
}

function boxOf(state: State): Box {
  const { name, description, errors, warnings, transitions } = state;
  const tags = [state.entryPoint && "entry point", state.fallback && "fallback"].filter(Boolean).join(" · ");
  const lines: Line[] = [{ text: shortened(name, LONGEST_NAME), style: "name" }];
  if (tags) lines.push({ text: tags, style: "tag" });
  lines.push(...transitions.filter(staysInside).flatMap((transition) => linesOf(state, transition)));
  const kind = state.final ? "final" : transitions.some((each) => each.kind === "always") ? "passes" : "waits";
  return { name, kind, lines, description, errors, warnings };
}

function missingBox(name: string): Box {
  const lines: Line[] = [
    { text: shortened(name, LONGEST_NAME), style: "name" },
    { text: "no such state", style: "tag" },
  ];
  return { name, kind: "missing", lines, description: null, errors: 0, warnings: 0 };
}

function staysInside(transition: Transition): boolean {
  return transition.stays || transition.target === null;
}

function arrowsOf(state: State): Arrow[] {
  const arrows = new Map<string, Arrow>();
  for (const transition of state.transitions) {
    const { kind, target, stays } = transition;
    if (stays || target === null) continue;
    const key = `${kind} ${target}`;
    const arrow = arrows.get(key) ?? { source: state.name, target, kind, lines: [] };
    arrow.lines.push(...linesOf(state, transition));
    arrows.set(key, arrow);
  }
  return [...arrows.values()];
}

function markCrowds(arrows: Arrow[]): void {
  const between = arrows.filter(({ source, target }) => source !== target);
  const counts = new Map<string, number>();
  for (const { target } of between) counts.set(target, (counts.get(target) ?? 0) + 1);
  for (const arrow of between) {
    const [last, count] = [arrow.lines.at(-1), counts.get(arrow.target) ?? 0];
    arrow.merges = count >= THRONG;
    if (last && count >= CROWD) last.text += ` → ${shortened(arrow.target, LONGEST_LABEL)}`;
  }
}

function linesOf(state: State, transition: Transition): Line[] {
  const { id, kind, event, target, condition } = transition;
  const trigger = kind === "host" ? `${event ?? ""} (host)` : (event ?? "always");
  const tooltip = [staysInside(transition) ? trigger : `${trigger} → ${target ?? ""}`, condition].join("\n").trim();
  const shared = { spot: { state: state.name, transition: id }, tooltip };
  const lines: Line[] = [];
  if (event !== null || !condition || staysInside(transition)) {
    const text = shortened(event ?? "always", LONGEST_LABEL);
    lines.push({ ...shared, text: staysInside(transition) ? `↺ ${text}` : text, style: kind });
  }
  if (condition) {
    const text = condition.replace(/^if command [`[]([^]*)[`\]]$/, "if $1");
    lines.push({ ...shared, text: shortened(text, LONGEST_LABEL), style: "condition" });
  }
  return lines;
}

function shortened(text: string, longest: number): string {
  const oneLine = text.replace(/\s+/g, " ").trim();
  const letters = Array.from(new Intl.Segmenter().segment(oneLine.slice(0, 20 * longest)), (each) => each.segment);
  return letters.length > longest ? `${letters.slice(0, longest - 1).join("").trimEnd()}…` : oneLine;
}
