// From a place in the text to a part of the diagram, and back.
import * as vscode from "vscode";
import type { Graph, Range, Spot } from "../protocol";

export function spotAt(graph: Graph, cursor: vscode.Position): Spot | null {
  const state = partAt(graph.states, cursor);
  return state ? { state: state.name, transition: partAt(state.transitions, cursor)?.id } : null;
}

export function rangeOf(graph: Graph | null, spot: Spot): vscode.Range | undefined {
  const state = graph?.states.find(({ name }) => name === spot.state);
  return state && asRange(state.transitions.find(({ id }) => id === spot.transition)?.range ?? state.nameRange);
}

/** The part under the cursor, else one on its line. */
function partAt<T extends { range: Range }>(parts: T[], cursor: vscode.Position): T | undefined {
  const near = parts.filter(({ range }) => range.start.line <= cursor.line && cursor.line <= range.end.line);
  return near.find(({ range }) => asRange(range).contains(cursor)) ?? near[0];
}

export function asRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
