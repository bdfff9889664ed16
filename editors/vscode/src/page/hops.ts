// The steps of a walk that have no arrow. They are drawn over the layout, so that nothing moves during a walk.

import type { Hop } from "../protocol";
import { svg } from "./dom";
import type { Point, Rect } from "./layout";
import { sizeOf } from "./measure";
import type { Line } from "./picture";
import { centre, stroke, texts } from "./shapes";

/** How far left of the states the first hop runs, and each further one. */
const [REACH, LANE] = [38, 12];

export function drawHops(hops: Hop[], placeOf: (state: string) => Rect | undefined): SVGElement[] {
  const byEnds = Map.groupBy(hops, ({ from, to }) => JSON.stringify([from, to]));
  return [...byEnds.values()].flatMap((alike, lane) => {
    const [hop] = alike;
    const to = hop && placeOf(hop.to);
    if (!to) return [];
    const route = routeOf(hop.from === null ? undefined : placeOf(hop.from), to, REACH + lane * LANE);
    const lines = [...new Set(alike.map(({ label }) => label))].map((text): Line => ({ text, style: "agent" }));
    return svg("g", { class: "arrow hop taken" }, ...stroke(route), ...labelAt(route, lines));
  });
}

/** It leaves below the middle of a state's left side, and arrives above it. */
function routeOf(from: Rect | undefined, to: Rect, reach: number): Point[] {
  const end = { x: to.x, y: centre(to).y - 7 };
  if (!from) return [{ x: end.x - REACH, y: end.y }, end];
  const start = { x: from.x, y: centre(from).y + 7 };
  const x = Math.min(start.x, end.x) - reach;
  return [start, { x, y: start.y }, { x, y: end.y }, end];
}

/** Above the last stretch, clear of the state that it enters. */
function labelAt(route: Point[], lines: Line[]): SVGElement[] {
  const [end, { width, height }] = [route.at(-1) ?? { x: 0, y: 0 }, sizeOf(lines)];
  const at = { x: end.x - width - 10, y: end.y - height - 5, width: width + 6, height };
  return [svg("rect", { class: "backing", ...at, rx: 3 }), ...texts(lines, at).map(({ element }) => element)];
}
