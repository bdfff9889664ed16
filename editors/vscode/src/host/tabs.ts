// Brings tabs to the front, for which VS Code has commands but no API.
import * as vscode from "vscode";

const { tabGroups } = vscode.window;
const GROUPS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];

export function webviewTabs(viewType: string): vscode.Tab[] {
  const tabs = tabGroups.all.flatMap((group) => group.tabs);
  // VS Code puts a prefix of its own before the type.
  return tabs.filter(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(viewType));
}

/** Shows each tab for as long as its visit takes, then puts back what was in front. */
export async function visit(tabs: vscode.Tab[], stay: (tab: vscode.Tab) => Promise<void>): Promise<void> {
  const groups = new Set([...tabs.map((tab) => tab.group), tabGroups.activeTabGroup]);
  const focusedLast = [...groups].sort((a, b) => Number(a.isActive) - Number(b.isActive));
  const inFront = focusedLast.flatMap((group) => group.activeTab ?? []);
  for (const tab of tabs) {
    await bringToFront(tab);
    await stay(tab);
  }
  for (const tab of inFront) await bringToFront(tab);
}

async function bringToFront(tab: vscode.Tab): Promise<void> {
  const [group, index] = [GROUPS[tab.group.viewColumn - 1], tab.group.tabs.indexOf(tab)];
  if (!group || index < 0) return;
  await vscode.commands.executeCommand(`workbench.action.focus${group}EditorGroup`);
  await vscode.commands.executeCommand("workbench.action.openEditorAtIndex", index);
}
