// One diagram panel for each machine.
import * as vscode from "vscode";
import type { Saved } from "../protocol";
import { Panel } from "./panel";
import type { Server } from "./server";

const VIEW_TYPE = "smllm.diagram";

export class Panels implements vscode.Disposable {
  private readonly open = new Map<vscode.WebviewPanel, Panel>();
  private readonly serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    deserializeWebviewPanel: (view, saved: Saved | undefined) => {
      if (saved) this.adopt(view, vscode.Uri.parse(saved.uri));
      else view.dispose();
      return Promise.resolve();
    },
  });

  constructor(
    private readonly server: Server,
    private readonly home: vscode.Uri,
  ) {}

  show(uri: vscode.Uri): void {
    const [view] = [...this.open].find(([, panel]) => panel.shows(uri)) ?? [];
    if (view) {
      view.reveal(undefined, true);
      return;
    }
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "", beside, { retainContextWhenHidden: true }), uri);
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private adopt(view: vscode.WebviewPanel, uri: vscode.Uri): void {
    this.open.set(view, new Panel(view, uri, this.server, vscode.Uri.joinPath(this.home, "dist")));
    view.onDidDispose(() => this.open.delete(view));
  }
}
