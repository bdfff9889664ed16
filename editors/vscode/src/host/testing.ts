// Gates and scenarios in the Testing view.

import * as vscode from "vscode";
import type { Check } from "../protocol";
import { CHECKS, documentAt, isAtOrUnder } from "./documents";
import { nameOf } from "./machine";
import type { Server } from "./server";
import { asRange } from "./spots";

export class Testing implements vscode.Disposable {
  /** Made with the first checks file, since a controller brings the view into a workspace. */
  private controller: vscode.TestController | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    // A folder that comes or goes is reported without its files.
    const watcher = vscode.workspace.createFileSystemWatcher("**", false, true, false);
    this.listeners = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate((uri) => uri.path.endsWith(".smllm-checks.yaml") && this.add(uri)),
      watcher.onDidDelete((uri) => this.removeAtOrUnder(uri)),
      vscode.workspace.onDidRenameFiles(() => this.discover()),
      server.onChecked((uri) => this.update(uri)),
    );
    void this.discover();
  }

  dispose(): void {
    this.listeners.dispose();
    this.controller?.dispose();
  }

  private async discover(): Promise<void> {
    for (const uri of await vscode.workspace.findFiles(CHECKS.pattern)) this.add(uri);
  }

  private add(uri: vscode.Uri): void {
    const controller = (this.controller ??= this.createController());
    if (controller.items.get(uri.toString())) return;
    const file = controller.createTestItem(uri.toString(), asText(nameOf(uri)), uri);
    file.canResolveChildren = true;
    controller.items.add(file);
    this.update(uri);
  }

  private removeAtOrUnder(place: vscode.Uri): void {
    for (const { id, uri } of itemsOf(this.controller?.items)) {
      if (uri && isAtOrUnder(uri, place)) this.controller?.items.delete(id);
    }
  }

  /** After the server has looked at a checks file, which it also does when the machine changes. */
  private update(uri: vscode.Uri): void {
    const file = this.controller?.items.get(uri.toString());
    if (!file || !documentAt(uri)) return;
    this.controller?.invalidateTestResults(file);
    void this.load(file, () => false);
  }

  private createController(): vscode.TestController {
    const controller = vscode.tests.createTestController("smllm", "smllm");
    controller.resolveHandler = async (file) => {
      if (file) await this.load(file, () => false);
    };
    controller.refreshHandler = () => this.discover();
    const run = (request: vscode.TestRunRequest, token: vscode.CancellationToken) => this.run(controller, request, token);
    controller.createRunProfile("Check", vscode.TestRunProfileKind.Run, run, true);
    return controller;
  }

  /** Lists a file's checks as its children, and gives how each stands. */
  private async load(file: vscode.TestItem, waits: () => boolean): Promise<Map<vscode.TestItem, Check>> {
    const [uri, standings] = [vscode.Uri.parse(file.id), new Map<vscode.TestItem, Check>()];
    // The server knows open documents only.
    await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
    const found = await this.server.checks(uri, waits);
    for (const check of found?.checks ?? []) {
      const id = `${check.kind} ${check.name}`;
      const item = file.children.get(id) ?? this.controller?.createTestItem(id, asText(check.name), uri);
      if (item) standings.set(Object.assign(item, { description: check.kind, range: asRange(check.range) }), check);
    }
    file.children.replace([...standings.keys()]);
    return standings;
  }

  private async run(controller: vscode.TestController, request: vscode.TestRunRequest, token: vscode.CancellationToken) {
    const run = controller.createTestRun(request);
    const wanted = request.include ?? itemsOf(controller.items);
    const isAmong = (item: vscode.TestItem, items: readonly vscode.TestItem[] = []) =>
      items.some((each) => each === item || each === item.parent);
    for (const file of new Set(wanted.map((item) => item.parent ?? item))) {
      const standings = await this.load(file, () => !token.isCancellationRequested);
      for (const [item, check] of standings) {
        if (isAmong(item, wanted) && !isAmong(item, request.exclude)) report(run, item, check);
      }
      // A check that could not be read has no item, so without this its file would pass.
      if (wanted.includes(file) && this.isFaulty(file)) {
        run.errored(file, new vscode.TestMessage("This file could not be checked in full. See the Problems view."));
      }
    }
    run.end();
  }

  private isFaulty({ id }: vscode.TestItem): boolean {
    const isFault = ({ code }: vscode.Diagnostic) => (typeof code === "object" ? code.value : code) === "CHECK-1";
    return !this.server.client || vscode.languages.getDiagnostics(vscode.Uri.parse(id)).some(isFault);
  }
}

function report(run: vscode.TestRun, item: vscode.TestItem, { verdict, message, messageRange }: Check): void {
  const text = new vscode.TestMessage(message);
  text.location = item.uri && new vscode.Location(item.uri, asRange(messageRange));
  if (verdict === "holds" || verdict === "passed") run.passed(item);
  else if (verdict === "broken" || verdict === "failed") run.failed(item, text);
  else if (verdict === "running") run.skipped(item);
  else run.errored(item, text);
}

/** The view would show `$(name)` as an icon. */
const asText = (name: string) => name.replaceAll("$(", "\\$(");

function itemsOf(collection: vscode.TestItemCollection | undefined): vscode.TestItem[] {
  return [...(collection ?? [])].map(([, item]) => item);
}
