import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient";
import { isMachine, isOurs } from "./documents";
import { Panels } from "./panels";
import { Server } from "./server";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("smllm");
  const own = (server = new Server(output, context.extensionUri));
  const panels = new Panels(own, context.extensionUri);

  const startFor = (document: vscode.TextDocument) => {
    if (isOurs(document)) own.start();
  };
  const showDiagram = (uri: vscode.Uri | string | undefined) => {
    const active = vscode.window.activeTextEditor?.document;
    if (uri) panels.show(typeof uri === "string" ? vscode.Uri.parse(uri) : uri);
    else if (active && isMachine(active)) panels.show(active.uri);
    else void vscode.window.showInformationMessage("Open a *.smllm.yaml file to see its diagram.");
  };
  const showReferences = (uri: string, position: Position, locations: Location[]) => {
    const convert = own.client?.protocol2CodeConverter;
    if (!convert) return;
    const places = locations.map((each) => convert.asLocation(each));
    const from = [convert.asUri(uri), convert.asPosition(position)];
    return vscode.commands.executeCommand("editor.action.showReferences", ...from, places);
  };

  context.subscriptions.push(
    output,
    panels,
    vscode.commands.registerCommand("smllm.showDiagram", showDiagram),
    vscode.commands.registerCommand("smllm.showReferences", showReferences),
    vscode.commands.registerCommand("smllm.restartServer", () => own.restart()),
    vscode.commands.registerCommand("smllm.showOutput", () => output.show(true)),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(() => own.lookAgain()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => own.lookAgain()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("smllm.serverPath")) own.lookAgain();
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
