// What the user is told when there is no server.
import * as vscode from "vscode";
import type { Search } from "./locate";
import type { Run } from "./run";

export class Advice {
  private readonly actions = {
    "How to Install": () => execute("markdown.showPreview", vscode.Uri.joinPath(this.home, "readme.md")),
    "Show Output": () => execute("smllm.showOutput"),
    "Open Setting": () => execute("workbench.action.openSettings", "smllm.serverPath"),
    "Try Again": () => execute("smllm.restartServer"),
  };

  constructor(
    private readonly output: vscode.OutputChannel,
    private readonly home: vscode.Uri,
  ) {}

  notFound({ setting, trusted }: Search): void {
    const advice = setting
      ? `The setting smllm.serverPath, "${setting}", names no program that can be run. Correct it, or clear it.`
      : 'smllm-lsp was not found. Install it with "pipx install ." in a clone of smllm-lsp, or set smllm.serverPath.';
    const message = trusted ? advice : `${advice} A server inside the workspace is used only once you trust it.`;
    void this.show(message, "How to Install");
  }

  failed(what: string, run: Run, how: string): void {
    const lines = run.lastLines();
    const words = lines.length ? ` Its last lines: ${lines.join(" ⏎ ")}` : "";
    void this.show(`The smllm server ${what}: ${run.program} ${how}.${words}`, "Show Output");
  }

  private async show(message: string, first: keyof Advice["actions"]): Promise<void> {
    this.output.appendLine(message);
    // A notification would turn `[text](command:…)` into a link.
    const text = message.replaceAll("](", "] (");
    const choice = await vscode.window.showErrorMessage(text, first, "Open Setting", "Try Again");
    if (choice) await this.actions[choice]();
  }
}

const execute = vscode.commands.executeCommand;
