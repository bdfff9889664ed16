// Joins a diagram's page to its document and to the server.
import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import type { FromPage, Graph, Spot, ToPage, Walk } from "../protocol";
import type { Server } from "./server";
import { rangeOf, spotAt } from "./spots";

export class Panel {
  private readonly webview: vscode.Webview;
  private latest: Graph | null = null;
  private lastGood: Graph | null = null;
  private refreshes = 0;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly view: vscode.WebviewPanel,
    private uri: vscode.Uri,
    private readonly server: Server,
    private readonly assets: vscode.Uri,
  ) {
    this.webview = view.webview;
    this.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    const listeners = vscode.Disposable.from(
      this.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      server.onDown(() => this.post({ type: "serverDown" })),
      server.onChecked((checked) => {
        if (!this.shows(checked)) return;
        clearTimeout(this.pause);
        this.pause = setTimeout(() => void this.refresh(), 120);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (this.shows(textEditor.document.uri)) this.follow(textEditor);
      }),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        const renamed = files.find(({ oldUri }) => this.shows(oldUri));
        if (renamed) this.load(renamed.newUri);
      }),
    );
    view.onDidDispose(() => {
      clearTimeout(this.pause);
      listeners.dispose();
    });
    this.load(uri);
  }

  shows(uri: vscode.Uri): boolean {
    return uri.toString() === this.uri.toString();
  }

  private load(uri: vscode.Uri): void {
    this.uri = uri;
    this.view.title = `Diagram ${path.posix.basename(uri.path)}`;
    const asset = (name: string) => this.webview.asWebviewUri(vscode.Uri.joinPath(this.assets, name)).toString();
    const nonce = randomUUID();
    const policy = [
      "default-src 'none'",
      `style-src ${this.webview.cspSource}`,
      `script-src 'nonce-${nonce}'`,
      "worker-src blob:", // For the layout.
      "base-uri 'none'",
      "form-action 'none'",
    ];
    // A URI's string form is percent-encoded, so it cannot end its attribute.
    this.webview.html = `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
          <link rel="stylesheet" href="${asset("page.css")}">
        </head>
        <body data-uri="${uri.toString()}"><script nonce="${nonce}" src="${asset("page.js")}"></script></body>
      </html>`;
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case "ready":
        await this.open();
        return this.refresh();
      case "reveal":
        return this.reveal(message.spot);
      case "walk": {
        await this.open();
        const walk = await this.ask<Walk>("smllm/walk", { steps: message.steps });
        this.post({ type: "walk", request: message.request, walk });
        return;
      }
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
    }
  }

  /** The server knows open documents only, and the panel may outlive the machine's tab. */
  private async open(): Promise<void> {
    await vscode.workspace.openTextDocument(this.uri).then(undefined, () => undefined);
  }

  /** Null also when the request fails. */
  private async ask<T>(method: string, params = {}): Promise<T | null> {
    const client = await this.server.ready();
    if (!client) return null;
    const textDocument = { uri: client.code2ProtocolConverter.asUri(this.uri) };
    return client.sendRequest<T | null>(method, { textDocument, ...params }).catch((error: unknown) => {
      client.error(`${method} failed`, error, false);
      return null;
    });
  }

  private async refresh(): Promise<void> {
    const isOpen = vscode.workspace.textDocuments.some((document) => this.shows(document.uri));
    if (!isOpen && this.latest) return;
    const turn = ++this.refreshes;
    const graph = await this.ask<Graph>("smllm/graph");
    if (turn !== this.refreshes) return;
    this.latest = graph;
    if (graph?.parses) this.lastGood = graph;
    this.post(this.server.client ? { type: "graph", graph } : { type: "serverDown" });
    const editor = this.editor();
    if (editor) this.follow(editor);
  }

  private editor(): vscode.TextEditor | undefined {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    return [activeTextEditor, ...visibleTextEditors].find((editor) => editor && this.shows(editor.document.uri));
  }

  private follow(editor: vscode.TextEditor): void {
    this.post({ type: "cursor", spot: this.latest && spotAt(this.latest, editor.selection.active) });
  }

  private async reveal(spot: Spot): Promise<void> {
    // During a syntax error the picture is older than the text, and may show what the text has lost.
    const range = rangeOf(this.latest, spot) ?? rangeOf(this.lastGood, spot);
    if (!range) return;
    const away = this.view.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
    const viewColumn = this.editor()?.viewColumn ?? away;
    const selection = new vscode.Range(range.start, range.start);
    await vscode.window.showTextDocument(this.uri, { viewColumn, selection });
  }

  private post(message: ToPage): void {
    void this.webview.postMessage(message);
  }
}
