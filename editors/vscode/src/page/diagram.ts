// The diagram: keeps its drawing current, and answers the keyboard.
import type { Graph, Spot, Walk } from "../protocol";
import { Drawing, type DrawnState } from "./drawing";
import { layOut, type Point } from "./layout";
import { pictureOf } from "./picture";
import { centre } from "./shapes";
import { Viewport } from "./viewport";

export const ZOOM_STEP = 1.25;
const MOST_STATES = 200;
const MOST_ARROWS = 600;
const DIRECTIONS: Partial<Record<string, Point>> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

export class Diagram {
  readonly viewport = new Viewport(() => this.reveal(this.walk?.state ?? this.cursor?.state));
  private drawing: Drawing | undefined;
  private drawn = "";
  private wanted: Graph | undefined;
  private queue = Promise.resolve();
  private cursor: Spot | null = null;
  private walk: Walk | null = null;

  constructor(private readonly choose: (spot: Spot) => void) {
    this.viewport.element.addEventListener("keydown", (event) => this.key(event));
  }

  /** Layouts run one at a time, and those that are outdated by their turn are skipped. */
  draw(graph: Graph): Promise<void> {
    this.wanted = graph;
    const drawing = this.queue.then(() => (this.wanted === graph ? this.redraw(graph) : undefined));
    this.queue = drawing.catch(() => undefined);
    return drawing;
  }

  followCursor(spot: Spot | null): void {
    if (spot?.state !== this.cursor?.state) this.reveal(spot?.state);
    this.cursor = spot;
    this.drawing?.markCursor(spot);
  }

  followWalk(walk: Walk | null): void {
    if (walk?.state !== this.walk?.state) this.reveal(walk?.state);
    this.walk = walk;
    this.drawing?.markWalk(walk);
  }

  private async redraw(graph: Graph): Promise<void> {
    const picture = pictureOf(graph);
    if (picture.boxes.length > MOST_STATES || picture.arrows.length > MOST_ARROWS) {
      throw new Error(`the limit is ${MOST_STATES} states and ${MOST_ARROWS} arrows`);
    }
    const key = JSON.stringify(picture);
    if (key === this.drawn) return;
    const layout = await layOut(picture);
    const [isFirst, focused] = [!this.drawing, this.focused()?.name];
    [this.drawing, this.drawn] = [new Drawing(layout, this.choose), key];
    this.drawing.markCursor(this.cursor);
    this.drawing.markWalk(this.walk);
    this.viewport.show(this.drawing.element, layout.size);

    const { states } = this.drawing;
    const [first] = states.values();
    const tabStop = states.get(focused ?? graph.initial ?? "") ?? first;
    if (tabStop) tabStop.element.tabIndex = 0;
    if (focused !== undefined) tabStop?.element.focus({ preventScroll: true });
    for (const state of states.values()) {
      state.element.addEventListener("focus", () => {
        for (const other of states.values()) other.element.tabIndex = other === state ? 0 : -1;
        if (state.element.matches(":focus-visible")) this.reveal(state.name);
      });
    }
    if (isFirst) this.reveal(this.walk?.state ?? this.cursor?.state ?? graph.initial);
  }

  private reveal(name: string | null | undefined): void {
    const state = name ? this.drawing?.states.get(name) : undefined;
    if (state) this.viewport.reveal(state.at);
  }

  private states(): DrawnState[] {
    return [...(this.drawing?.states.values() ?? [])];
  }

  private focused(): DrawnState | undefined {
    return document.hasFocus() ? this.states().find(({ element }) => element === document.activeElement) : undefined;
  }

  private key(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [from, direction] = [this.focused(), DIRECTIONS[event.key]];
    if (from && direction) nearest(this.states(), from, direction)?.element.focus({ preventScroll: true });
    else if (event.key === "Enter" || event.key === " ") from?.element.dispatchEvent(new MouseEvent("click"));
    else if (event.key === "+" || event.key === "=") this.viewport.zoom(ZOOM_STEP);
    else if (event.key === "-") this.viewport.zoom(1 / ZOOM_STEP);
    else if (event.key === "0") this.viewport.fit();
    else return;
    event.preventDefault();
  }
}

/** Up and down go row by row, and left and right keep to the row if they can, so every state can be reached. */
function nearest(states: DrawnState[], from: DrawnState, direction: Point): DrawnState | undefined {
  const origin = centre(from.at);
  const ahead = states.flatMap((state) => {
    const [dx, dy] = [centre(state.at).x - origin.x, centre(state.at).y - origin.y];
    return dx * direction.x + dy * direction.y > 16 ? [{ state, cost: Math.abs(dx) + 100 * Math.abs(dy) }] : [];
  });
  return ahead.sort((a, b) => a.cost - b.cost)[0]?.state;
}
