// What the server answers (docs/server.md), and what the extension and its page tell each other.

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Transition {
  id: string;
  kind: "agent" | "host" | "always";
  event: string | null;
  target: string | null;
  condition: string | null;
  stays: boolean;
  range: Range;
}

export interface State {
  name: string;
  description: string | null;
  final: boolean;
  entryPoint: boolean;
  fallback: boolean;
  range: Range;
  nameRange: Range;
  errors: number;
  warnings: number;
  transitions: Transition[];
}

export interface Graph {
  id: string;
  initial: string | null;
  parses: boolean;
  states: State[];
}

export interface Step {
  event: string;
  params: Record<string, string>;
  guards: Record<string, boolean>;
}

export interface Param {
  name: string;
  required: boolean;
  description: string | null;
  enum: string[];
  pattern: string | null;
  json: boolean;
  example: string | null;
}

export interface Offer {
  event: string;
  description: string | null;
  host: boolean;
  builtIn: boolean;
  params: Param[];
  guards: { id: string; run: string }[];
}

export interface Turn {
  step: string;
  error: string | null;
  text: string;
  notRun: string[];
  entered: string[];
  taken: string[];
}

export interface Walk {
  start: Offer;
  turns: Turn[];
  state: string | null;
  completed: boolean;
  offers: Offer[];
  command: string;
}

/** A state, or one of its transitions. */
export interface Spot {
  state: string;
  transition?: string;
}

export type ToPage =
  | { type: "graph"; graph: Graph | null }
  | { type: "serverDown" }
  | { type: "cursor"; spot: Spot | null }
  | { type: "walk"; request: number; walk: Walk | null };

export type FromPage =
  | { type: "ready" }
  | { type: "reveal"; spot: Spot }
  | { type: "walk"; request: number; steps: Step[] }
  | { type: "copy"; text: string };

/** What VS Code keeps of a panel while its window reloads. */
export interface Saved {
  uri: string;
  steps?: Step[];
}
