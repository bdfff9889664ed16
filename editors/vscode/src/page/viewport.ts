// Pan and zoom.
import { svg } from "./dom";
import type { Point, Rect } from "./layout";
import { centre } from "./shapes";

/** Until the user zooms, the picture is shown whole if it can then be read, and else in part at a comfortable size. */
const [READABLE, COMFORTABLE, NATURAL] = [0.75, 0.9, 1.15];
const [SMALLEST, LARGEST] = [0.05, 4];
const MARGIN = 36;
const DRAG_AFTER = 4;

export class Viewport {
  private readonly scene = svg("g", { class: "scene" });
  readonly element = svg("svg", { class: "viewport", role: "group", "aria-label": "States" }, this.scene);
  private content: Rect | undefined;
  private view = { x: 0, y: 0, scale: 1 };
  private mode: "automatic" | "whole" | "manual" = "automatic";

  constructor(onResize: () => void) {
    this.element.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.element.addEventListener("pointerdown", (event) => this.drag(event));
    new ResizeObserver(() => {
      this.arrange();
      if (this.mode === "automatic") onResize();
    }).observe(this.element);
  }

  show(drawing: SVGElement, size: Rect): void {
    this.scene.replaceChildren(drawing);
    this.content = size;
    this.arrange();
  }

  clear(): void {
    this.scene.replaceChildren();
    this.content = undefined;
  }

  fit(): void {
    this.mode = "whole";
    this.arrange();
  }

  zoom(factor: number, about: Point = centre(this.window())): void {
    const { x, y, scale } = this.view;
    const next = clamp(scale * factor, SMALLEST, LARGEST);
    this.mode = "manual";
    this.move(about.x - ((about.x - x) * next) / scale, about.y - ((about.y - y) * next) / scale, next);
  }

  /** Brings a part to the middle, on each axis where it is not in sight. */
  reveal(part: Rect): void {
    const { x, y, scale } = this.view;
    const window = this.window();
    const along = (offset: number, start: number, length: number, room: number) => {
      const isInSight = offset + start * scale >= 0 && offset + (start + length) * scale <= room;
      return isInSight ? offset : room / 2 - (start + length / 2) * scale;
    };
    if (this.mode === "whole" || !window.width) return;
    const [top, height] = [part.y - MARGIN / 3, part.height + MARGIN];
    this.move(along(x, part.x, part.width, window.width), along(y, top, height, window.height), scale);
    this.arrange();
  }

  private arrange(): void {
    const window = this.window();
    if (!this.content?.width || !window.width || !window.height || this.mode === "manual") return;
    const { width, height } = this.content;
    const whole = Math.min(window.width / width, window.height / height, NATURAL);
    const scale = this.mode === "whole" || whole >= READABLE ? whole : COMFORTABLE;
    const along = (offset: number, spare: number) => (spare >= 0 ? spare / 2 : clamp(offset, spare, 0));
    const { x, y } = this.view;
    this.move(along(x, window.width - width * scale), along(y, window.height - height * scale), scale);
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 16;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const { left, top } = this.element.getBoundingClientRect();
    // A pinch arrives as a wheel event with Ctrl.
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(-clamp(dy, -25, 25) / 125), { x: event.clientX - left, y: event.clientY - top });
    } else if (event.shiftKey) {
      this.panTo(this.view.x - (dx || dy), this.view.y);
    } else {
      this.panTo(this.view.x - dx, this.view.y - dy);
    }
  }

  private drag(down: PointerEvent): void {
    if (down.button > 1) return;
    const [from, ended] = [this.view, new AbortController()];
    const follow = (event: PointerEvent) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (!event.buttons) ended.abort();
      else if (this.element.hasPointerCapture(down.pointerId)) this.panTo(from.x + dx, from.y + dy);
      // Capturing takes the click away from the state under the pointer, so it waits for a real drag.
      else if (Math.hypot(dx, dy) > DRAG_AFTER) this.element.setPointerCapture(down.pointerId);
    };
    this.element.addEventListener("pointermove", follow, { signal: ended.signal });
    addEventListener("pointerup", () => ended.abort(), { signal: ended.signal });
  }

  /** Some of the picture always stays in sight. */
  private panTo(x: number, y: number): void {
    if (!this.content) return;
    const [{ scale }, window, kept] = [this.view, this.window(), 2 * MARGIN];
    this.mode = "manual";
    this.move(
      clamp(x, kept - this.content.width * scale, window.width - kept),
      clamp(y, kept - this.content.height * scale, window.height - kept),
      scale,
    );
  }

  private move(x: number, y: number, scale: number): void {
    this.view = { x, y, scale };
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  private window(): Rect {
    return { x: 0, y: 0, width: this.element.clientWidth, height: this.element.clientHeight };
  }
}

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
