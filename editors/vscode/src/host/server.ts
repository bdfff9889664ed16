// The server's life.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { OURS, shareOtherDocuments } from "./documents";
import { locate, type Search } from "./locate";

export class Server {
  private current: LanguageClient | undefined;
  private wanted = false;
  private command: string | undefined;
  /** Starts and stops wait here for each other. */
  private queue = Promise.resolve();
  private readonly checked = new vscode.EventEmitter<vscode.Uri>();
  private readonly down = new vscode.EventEmitter<void>();

  /** Fires when the server has checked a document: after an edit to it, or to a file that it names. */
  readonly onChecked = this.checked.event;
  readonly onDown = this.down.event;

  constructor(
    private readonly output: vscode.OutputChannel,
    private readonly home: vscode.Uri,
  ) {}

  get client(): LanguageClient | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  /** The client once it has started; undefined if it cannot. */
  async ready(): Promise<LanguageClient | undefined> {
    await this.queue;
    return this.client;
  }

  start(): void {
    if (!this.wanted) this.restart();
  }

  /** For when another program may now be the right one. */
  lookAgain(): void {
    if (this.wanted && locate(currentSearch()) !== this.command) this.restart();
  }

  restart(): void {
    this.wanted = true;
    this.queue = this.stop().then(() => this.launch());
  }

  stop(): Promise<void> {
    return (this.queue = this.queue.then(async () => {
      const client = this.current;
      this.current = undefined;
      // This rejects if the server is dead or hangs; the client then ends the process itself.
      await client?.dispose().catch(() => undefined);
    }));
  }

  private async launch(): Promise<void> {
    const search = currentSearch();
    const command = (this.command = locate(search));
    if (!command) {
      this.down.fire();
      void this.explainAbsence(search);
      return;
    }
    this.output.appendLine(`Starting ${command}`);
    this.current = this.clientFor(command, search.trusted);
    // The client shows the failure itself.
    await this.current.start().catch(() => undefined);
  }

  private clientFor(command: string, trusted: boolean): LanguageClient {
    // Version managers' shims choose what to run by files in the working folder.
    const options = trusted ? {} : { cwd: homedir() };
    const client = new LanguageClient(
      "smllm",
      { command, options },
      {
        documentSelector: OURS,
        outputChannel: this.output,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: { commands: ["smllm.showReferences", "smllm.showDiagram"] },
        middleware: {
          handleDiagnostics: (uri, diagnostics, next) => {
            next(uri, diagnostics);
            this.checked.fire(uri);
          },
        },
      },
    );
    let sharing: vscode.Disposable | undefined;
    client.onDidChangeState(({ newState }) => {
      sharing?.dispose();
      sharing = newState === State.Running ? shareOtherDocuments(client) : undefined;
      if (newState === State.Stopped) this.down.fire();
    });
    return client;
  }

  private async explainAbsence({ setting, trusted }: Search): Promise<void> {
    const advice = setting
      ? "The setting smllm.serverPath names no program that can be run. Correct it, or clear it."
      : 'smllm-lsp was not found. Install it with "pipx install ." in a clone of smllm-lsp, or set smllm.serverPath.';
    const message = trusted ? advice : `${advice} A server inside the workspace is used only once you trust it.`;
    const readme = vscode.Uri.joinPath(this.home, "readme.md");
    const actions = new Map<string, () => unknown>([
      ["How to Install", () => vscode.commands.executeCommand("markdown.showPreview", readme)],
      ["Open Setting", () => vscode.commands.executeCommand("workbench.action.openSettings", "smllm.serverPath")],
      ["Try Again", () => this.restart()],
    ]);
    this.output.appendLine(message);
    const choice = await vscode.window.showErrorMessage(message, ...actions.keys());
    if (choice) actions.get(choice)?.();
  }
}

function currentSearch(): Search {
  return {
    setting: vscode.workspace.getConfiguration("smllm").get("serverPath", "").trim(),
    folders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
    trusted: vscode.workspace.isTrusted,
  };
}
