// The panel's page: puts the parts together, and passes the extension's messages to them.
import type { FromPage, Graph, Saved, ToPage } from "../protocol";
import { Diagram, ZOOM_STEP } from "./diagram";
import { html, tool } from "./dom";
import { legend } from "./legend";
import { Walker } from "./walker";
import "./page.css";
import "./diagram.css";
import "./walk.css";

const vscode = acquireVsCodeApi<Saved>();
const post = (message: FromPage) => vscode.postMessage(message);
const uri = document.body.dataset.uri ?? "";

const diagram = new Diagram((spot) => post({ type: "reveal", spot }));
const walker = new Walker(post, (walk, steps) => {
  diagram.followWalk(walk);
  walkButton.ariaPressed = String(walker.isOpen);
  vscode.setState({ uri, steps });
});
const toggleWalk = () => walker.play(walker.isOpen ? undefined : []);
const walkButton = tool("walk", "Step through the machine. No command is run.", toggleWalk, "Walk");
const title = html("h1");
const notice = html("p", { class: "notice", role: "status" });
const { viewport } = diagram;
let hasGoodPicture = false;

function hold(reason: string): void {
  notice.textContent = reason;
  walker.element.disabled = reason !== "";
}

function show(graph: Graph | null): void {
  const shown = hasGoodPicture ? "This is the last good picture." : "Parts may be missing.";
  if (!graph) hold("There is no machine to read in this file.");
  else if (graph.parses) hold(graph.states.length ? "" : "The machine has no states yet.");
  else hold(`The file has a syntax error. ${shown}`);
  if (!graph || (!graph.parses && hasGoodPicture)) return;

  hasGoodPicture = graph.parses;
  const count = graph.states.length;
  title.replaceChildren(graph.id, html("span", { class: "quiet" }, `${count} state${count === 1 ? "" : "s"}`));
  walker.replay();
  diagram.draw(graph).catch((error: unknown) => {
    const reason = error instanceof Error ? error.message : "its layout failed";
    notice.textContent = `The machine cannot be drawn: ${reason}.`;
  });
}

addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  if (message.type === "graph") show(message.graph);
  else if (message.type === "serverDown") hold("The smllm server is not running.");
  else if (message.type === "cursor") diagram.followCursor(message.spot);
  else walker.receive(message.request, message.walk);
});

const toolbar = html(
  "header",
  {},
  title,
  walkButton,
  tool("minus", "Zoom out", () => viewport.zoom(1 / ZOOM_STEP)),
  tool("plus", "Zoom in", () => viewport.zoom(ZOOM_STEP)),
  tool("fit", "Fit to view", () => viewport.fit()),
);
const canvas = html("div", { class: "canvas" }, viewport.element, notice);
document.body.append(html("main", {}, html("div", { class: "diagram" }, toolbar, canvas, legend()), walker.element));
walker.play(vscode.getState()?.steps);
post({ type: "ready" });
