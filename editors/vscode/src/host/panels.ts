// One diagram panel for each machine.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Saved, Step } from "../protocol";
import { Panel, titleFor } from "./panel";
import type { Server } from "./server";
import { visit, webviewTabs } from "./tabs";

const VIEW_TYPE = "smllm.diagram";
const SECONDS_TO_WAKE = 10;

export class Panels implements vscode.Disposable {
  private readonly open = new Set<Panel>();
  /** Waking takes a while, and must not overlap. */
  private waking = Promise.resolve();
  private readonly listeners = vscode.Disposable.from(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (view, saved: Saved | undefined) => {
        if (saved) this.adopt(view, vscode.Uri.parse(saved.uri));
        else view.dispose();
        return Promise.resolve();
      },
    }),
    vscode.workspace.onDidRenameFiles(({ files }) => this.followRenames(files)),
  );

  constructor(
    private readonly server: Server,
    private readonly home: vscode.Uri,
  ) {}

  /** With steps, it also opens the walk and plays them. */
  async show(uri: vscode.Uri, steps?: Step[]): Promise<void> {
    if (!this.panelOf(uri)) await this.wake((title) => title === titleFor(uri));
    const existing = this.panelOf(uri);
    existing?.view.reveal(undefined, true);
    const panel = existing ?? this.create(uri);
    if (steps) panel.play(steps);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private panelOf(uri: vscode.Uri): Panel | undefined {
    return [...this.open].find((panel) => panel.shows(uri));
  }

  private create(uri: vscode.Uri): Panel {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const view = vscode.window.createWebviewPanel(VIEW_TYPE, titleFor(uri), beside, { retainContextWhenHidden: true });
    return this.adopt(view, uri);
  }

  private adopt(view: vscode.WebviewPanel, uri: vscode.Uri): Panel {
    const panel = new Panel(view, uri, this.server, vscode.Uri.joinPath(this.home, "dist"));
    this.open.add(panel);
    view.onDidDispose(() => this.open.delete(panel));
    return panel;
  }

  private async followRenames(renames: vscode.FileRenameEvent["files"]): Promise<void> {
    const hasFolder = (await Promise.all(renames.map(({ newUri }) => isFolder(newUri)))).includes(true);
    await this.wake((title) => hasFolder || renames.some(({ oldUri }) => title === titleFor(oldUri)));
    for (const panel of this.open) panel.followRenames(renames);
  }

  /** After a reload, a tab is asleep: VS Code hands over its panel, and so its machine, only once it has been shown. */
  private wake(mayMatter: (title: string) => boolean): Promise<void> {
    return (this.waking = this.waking.then(async () => {
      const tabs = webviewTabs(VIEW_TYPE);
      if (tabs.length <= this.open.size) return;
      const chosen = tabs.filter(({ label }) => mayMatter(label));
      if (chosen.length) await visit(chosen, (tab) => this.untilAwake(tab));
    }));
  }

  private async untilAwake(tab: vscode.Tab): Promise<void> {
    const isShown = ({ view }: Panel) => view.visible && view.viewColumn === tab.group.viewColumn && view.title === tab.label;
    const deadline = Date.now() + SECONDS_TO_WAKE * 1000;
    while (!(tab.isActive && [...this.open].some(isShown)) && Date.now() < deadline) await sleep(20);
  }
}

function isFolder(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    ({ type }) => Boolean(type & vscode.FileType.Directory),
    () => false,
  );
}
