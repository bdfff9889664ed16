// Lays a picture out with ELK, in a worker, so that a large machine never freezes the page.
import ELK, { type ElkExtendedEdge, type ElkNode, type ElkPoint, type ElkShape } from "elkjs/lib/elk-api";
import workerSource from "elkjs/lib/elk-worker.min.js" with { type: "text" };
import { sizeOf } from "./measure";
import type { Arrow, Box, Picture } from "./picture";

export type Point = ElkPoint;

export interface Rect extends Point {
  width: number;
  height: number;
}

export interface Layout {
  size: Rect;
  start?: { at: Rect; route: Point[] };
  boxes: { box: Box; at: Rect }[];
  arrows: { arrow: Arrow; route: Point[]; label: Rect }[];
}

const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  // On the left is room for the hops of a walk.
  "elk.padding": "[top=16,left=64,bottom=16,right=16]",
  "elk.edgeRouting": "ORTHOGONAL",
  // Going depth first from the start keeps the main path pointing down, and only retries pointing up.
  "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
  // A long arrow's label stays near the state that it leaves.
  "elk.layered.edgeLabels.centerLabelPlacementStrategy": "TAIL_LAYER",
  "elk.separateConnectedComponents": "false",
  "elk.spacing.nodeNode": "24",
  "elk.spacing.edgeNode": "14",
  "elk.spacing.edgeEdge": "12",
  "elk.spacing.nodeSelfLoop": "18",
  "elk.layered.spacing.nodeNodeBetweenLayers": "16",
  "elk.layered.spacing.edgeNodeBetweenLayers": "13",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "8",
};

const workerUrl = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
const elk = new ELK({ workerFactory: () => new Worker(workerUrl) });

export async function layOut({ initial, boxes, arrows }: Picture): Promise<Layout> {
  const ids = new Map(boxes.map(({ name }, index) => [name, `state${index}`]));
  const id = (name: string) => ids.get(name) ?? "";
  // Arrows that end at one port merge on their way.
  const end = ({ target, kind, merges }: Arrow) => (merges ? `${id(target)}-${kind}` : id(target));
  const children: ElkNode[] = boxes.map((box) => {
    const ports = new Set(arrows.filter(({ target, merges }) => merges && target === box.name).map(end));
    return { id: id(box.name), ...boxSize(box), ports: [...ports].map((port) => ({ id: port })) };
  });
  const edges = arrows.map((arrow, index): ElkExtendedEdge => {
    const { width, height } = sizeOf(arrow.lines);
    const layoutOptions = { "elk.edgeLabels.inline": String(arrow.source !== arrow.target) };
    // ELK skips a label without text.
    const labels = [{ text: "label", width: width + 8, height: height + 2, layoutOptions }];
    // A state's first transition is mostly the way on, so it is the one to keep straight.
    const isFirst = arrow.source !== arrows[index - 1]?.source;
    return {
      id: `arrow${index}`,
      sources: [id(arrow.source)],
      targets: [end(arrow)],
      labels,
      layoutOptions: { "elk.layered.priority.straightness": isFirst ? "8" : "0" },
    };
  });
  if (initial !== null) {
    children.unshift({ id: "start", width: 12, height: 12 });
    edges.unshift({ id: "begin", sources: ["start"], targets: [id(initial)] });
  }

  // The first is tidier, but too slow for a large machine.
  const placement = arrows.length <= 120 ? "NETWORK_SIMPLEX" : "SIMPLE";
  const layoutOptions = { ...OPTIONS, "elk.layered.nodePlacement.strategy": placement };
  const done: ElkNode = await elk.layout({ id: "machine", layoutOptions, children, edges });
  const nodes = new Map(done.children?.map((node) => [node.id, node]));
  const lines = new Map(done.edges?.map((edge) => [edge.id, edge]));
  return {
    size: rectOf(done),
    start: initial === null ? undefined : { at: rectOf(nodes.get("start")), route: routeOf(lines.get("begin")) },
    boxes: boxes.map((box) => ({ box, at: rectOf(nodes.get(id(box.name))) })),
    arrows: arrows.map((arrow, index) => {
      const edge = lines.get(`arrow${index}`);
      return { arrow, route: routeOf(edge), label: rectOf(edge?.labels?.[0]) };
    }),
  };
}

function boxSize({ lines }: Box) {
  const { width, height } = sizeOf(lines);
  return { width: Math.max(width + 32, 80), height: height + 16 };
}

function rectOf({ x = 0, y = 0, width = 0, height = 0 }: ElkShape = {}): Rect {
  return { x, y, width, height };
}

function routeOf(edge: ElkExtendedEdge | undefined): Point[] {
  return edge?.sections?.flatMap((part) => [part.startPoint, ...(part.bendPoints ?? []), part.endPoint]) ?? [];
}
