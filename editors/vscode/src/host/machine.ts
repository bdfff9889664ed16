// A machine's file as it is now, whether or not a tab shows it. Nothing is remembered between two looks.
import path from "node:path";
import * as vscode from "vscode";
import { type DocumentLink, DocumentLinkRequest, type WorkspaceEdit } from "vscode-languageclient";
import type { Graph, Sight, Step, Walk } from "../protocol";
import { documentAt, isAtOrUnder, isMachine } from "./documents";
import type { Server } from "./server";

export class Machine {
  constructor(
    readonly uri: vscode.Uri,
    private readonly server: Server,
  ) {}

  get checksFile(): vscode.Uri {
    return this.uri.with({ path: this.uri.path.replace(/\.smllm\.yaml$/, ".smllm-checks.yaml") });
  }

  is(uri: vscode.Uri): boolean {
    return uri.toString() === this.uri.toString();
  }

  /** Where the file is after the rename of itself or of a folder; undefined if that was another. */
  after({ oldUri, newUri }: vscode.FileRenameEvent["files"][number]): vscode.Uri | undefined {
    if (!isAtOrUnder(this.uri, oldUri)) return undefined;
    return vscode.Uri.joinPath(newUri, path.posix.relative(oldUri.path, this.uri.path));
  }

  /** Calls back whenever a look may give something else. */
  watch(changed: () => void): vscode.Disposable {
    const ifConcerned = (uri: vscode.Uri) => {
      if (isAtOrUnder(this.uri, uri) || isAtOrUnder(this.checksFile, uri)) changed();
    };
    // The first reports folders that come and go; the second is for a file outside the workspace.
    const watchers = ["**", new vscode.RelativePattern(vscode.Uri.joinPath(this.uri, ".."), "*")].map((pattern) =>
      vscode.workspace.createFileSystemWatcher(pattern, false, true, false),
    );
    return vscode.Disposable.from(
      ...watchers.flatMap((watcher) => [watcher, watcher.onDidCreate(ifConcerned), watcher.onDidDelete(ifConcerned)]),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => ifConcerned(uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => ifConcerned(uri)),
      this.server.onChecked(ifConcerned),
      this.server.onChanged(changed),
    );
  }

  async look(): Promise<Sight> {
    const name = nameOf(this.uri);
    if (!(await this.exists())) return { absence: `${name} was deleted or moved.` };
    // The server knows open documents only. VS Code keeps this one in step with the disk, and closes it after a while.
    const document = await vscode.workspace.openTextDocument(this.uri).then(undefined, () => undefined);
    if (!document) return { absence: `${name} cannot be opened as text.` };
    if (!isMachine(document)) return { absence: `${name} is not a *.smllm.yaml file.` };
    const graph = await this.server.ask<Graph>("smllm/graph", this.uri);
    if (graph) return { graph };
    if (!this.server.client) return { absence: "The smllm server is not running." };
    const [error] = this.errors();
    return { absence: `There is no machine to read in this file${error ? `: ${error.message}` : "."}` };
  }

  walk(steps: Step[]): Promise<Walk | null> {
    return this.server.ask<Walk>("smllm/walk", this.uri, { steps });
  }

  /** Rejects with the reason if it cannot. A checks file with unsaved edits stays unsaved. */
  async addScenario(name: string, steps: Step[]): Promise<void> {
    const edit = await this.server.request<WorkspaceEdit>("smllm/scenario", this.uri, { name, steps });
    const converted = await this.server.client?.protocol2CodeConverter.asWorkspaceEdit(edit);
    const wasDirty = documentAt(this.checksFile)?.isDirty;
    if (!converted || !(await vscode.workspace.applyEdit(converted))) throw new Error("the edit could not be made");
    if (wasDirty) return;
    const document = await vscode.workspace.openTextDocument(this.checksFile);
    if (document.isDirty && !(await document.save())) throw new Error("the checks file could not be written");
  }

  /** Why the walk's command would print something other than the walk, if it would. */
  async obstacleTo(walk: Walk): Promise<string | undefined> {
    const unsaved = await this.unsavedFiles(walk);
    if (unsaved.length) return `save ${unsaved.map(nameOf).join(", ")} first, as the command reads from the disk`;
    return (walk.ok ?? !this.errors().length) ? undefined : "the machine has errors, so the command would refuse it";
  }

  /** Of the machine, the files that it names, and the implied prompts on the way. */
  private async unsavedFiles({ turns }: Walk): Promise<vscode.Uri[]> {
    const links = (await this.server.ask<DocumentLink[]>(DocumentLinkRequest.method, this.uri)) ?? [];
    const named = links.flatMap(({ target }) => (target ? vscode.Uri.parse(target) : []));
    const entered = turns.flatMap((turn) => turn.entered);
    const implied = entered.map((state) => vscode.Uri.joinPath(this.uri, "..", `enter-${state}.md`));
    const used = new Set([this.uri, ...named, ...implied].map(String));
    const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, isUntitled }) => isDirty || isUntitled);
    return unsaved.map(({ uri }) => uri).filter((uri) => used.has(uri.toString()));
  }

  /** A saved document outlives its file, so it proves nothing. */
  private async exists(): Promise<boolean> {
    const document = documentAt(this.uri);
    if (document?.isDirty || document?.isUntitled) return true;
    return vscode.workspace.fs.stat(this.uri).then(Boolean, () => false);
  }

  private errors(): vscode.Diagnostic[] {
    const all = vscode.languages.getDiagnostics(this.uri);
    return all.filter(({ source, severity }) => source === "smllm" && severity === vscode.DiagnosticSeverity.Error);
  }
}

export const nameOf = (uri: vscode.Uri) => path.posix.basename(uri.path);
