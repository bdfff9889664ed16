// Which documents the server is told about.
import * as vscode from "vscode";
import {
  type BaseLanguageClient,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
} from "vscode-languageclient";

// By name, not by a language of our own: the files stay YAML to VS Code and to other extensions.
const MACHINES = ["file", "untitled"].map((scheme) => ({ scheme, pattern: "**/*.smllm.yaml" }));
export const CHECKS = { scheme: "file", pattern: "**/*.smllm-checks.yaml" };
export const OURS = [...MACHINES, CHECKS, { scheme: "file", pattern: "**/.smllm/config.toml" }];
const LINT_SETTINGS = { scheme: "file", pattern: "**/.smllm/lint.toml" };

export const isMachine = (document: vscode.TextDocument) => vscode.languages.match(MACHINES, document) > 0;
export const isOurs = (document: vscode.TextDocument) => vscode.languages.match(OURS, document) > 0;

/**
 * Sends the server the other documents that it needs, with no language features for them: `lint.toml`, and any file
 * while it has unsaved changes, since a prompt or a schema may have any name.
 */
export function shareOtherDocuments(client: BaseLanguageClient): vscode.Disposable {
  const shared = new Set<vscode.TextDocument>();
  const convert = client.code2ProtocolConverter;
  // The client logs a failure itself.
  const send = (sending: Promise<void>) => void sending.catch(() => undefined);

  const update = (document: vscode.TextDocument) => {
    const isWanted = document.isDirty || vscode.languages.match(LINT_SETTINGS, document) > 0;
    if (isWanted && !document.isClosed && document.uri.scheme === "file" && !isOurs(document)) {
      if (shared.has(document)) return;
      shared.add(document);
      send(client.sendNotification(DidOpenTextDocumentNotification.type, convert.asOpenTextDocumentParams(document)));
    } else {
      close(document);
    }
  };
  const close = (document: vscode.TextDocument) => {
    if (!shared.delete(document)) return;
    send(client.sendNotification(DidCloseTextDocumentNotification.type, convert.asCloseTextDocumentParams(document)));
  };
  const change = (event: vscode.TextDocumentChangeEvent) => {
    const { document } = event;
    if (shared.has(document) && event.contentChanges.length) {
      const params = convert.asChangeTextDocumentParams(event, document.uri, document.version);
      send(client.sendNotification(DidChangeTextDocumentNotification.type, params));
    }
    update(document);
  };

  vscode.workspace.textDocuments.forEach(update);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidChangeTextDocument(change),
    vscode.workspace.onDidSaveTextDocument(update),
    vscode.workspace.onDidCloseTextDocument(close),
  );
}

export function documentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

export const isAtOrUnder = (file: vscode.Uri, place: vscode.Uri) => `${file.toString()}/`.startsWith(`${place.toString()}/`);
