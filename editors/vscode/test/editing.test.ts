import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { after, before, test } from "node:test";
import { Editor, write } from "./editor";
import { FILE, files, MACHINE } from "./machine";
import { eventually, SOON, type Window } from "./window";

const editor = new Editor();
before(async () => {
  await editor.start();
  editor.installServer();
});
after(() => editor.stop());

async function hoverShows(window: Window, line: number, column: number, text: string): Promise<void> {
  await eventually(async () => {
    await window.goTo(line, column);
    await window.press("Control+k", "Control+i");
    await window.page.locator(".monaco-hover:visible").getByText(text).first().waitFor(SOON);
  });
  await window.press("Escape");
}

test("a broken machine is marked, fixed, explained, completed and renamed", async () => {
  const window = await editor.open(editor.folder(files(MACHINE.replace("done: CHECK", "done: CHEKC"))), FILE);
  const { page } = window;
  await window.editor.locator(".squiggly-error").waitFor();
  assert.equal(await page.locator('[id="status.editor.mode"]').innerText(), "YAML");
  await hoverShows(window, 12, 14, "CHECK");

  await eventually(async () => {
    await window.goTo(12, 14);
    await window.press("Control+.");
    await page.locator(".action-widget .monaco-list-row.focused", { hasText: "CHECK" }).waitFor(SOON);
  });
  await window.press("Enter");
  await window.shows("done: CHECK");
  await window.hasErrors(0);

  await hoverShows(window, 10, 4, "Do the job, then fire done.");

  await window.goTo(20, 17);
  await window.press("Shift+End", "Delete");
  await window.hasErrors(1);
  await window.complete("SHIPPED");
  await window.shows(": SHIPPED");
  await window.hasErrors(0);

  await window.goTo(10, 4);
  await window.press("F2");
  await page.locator(".rename-box input:focus").fill("BUILD");
  await window.press("Enter");
  await window.shows("initial: BUILD");
  await window.shows("- target: BUILD");
  await eventually(() => assert(existsSync(`${window.folder}/enter-BUILD.md`)));
  await window.shows("enter-BUILD.md");

  await window.editor.getByRole("button", { name: "2 uses" }).click();
  await page.locator(".peekview-title", { hasText: "(2)" }).waitFor();
});

test("a snippet takes the file's indentation", async () => {
  const wide = MACHINE.replace(/^ +/gm, "$&$&");
  const window = await editor.open(editor.folder(files(`${wide}    `)), FILE);
  await window.shows("enter-WORK.md");
  await window.goTo(23, 5);
  await window.complete("state");
  await window.shows("\n    NAME:\n        entry:");
  await window.shows("\n        on:\n            done: NEXT");
});

test("findings follow an unsaved prompt, and cover the config and the lint settings", async () => {
  const project = { ".smllm/config.toml": '[machines]\nfiles = ["../gone.smllm.yaml"]\n', ".smllm/lint.toml": "" };
  const window = await editor.open(editor.folder({ ...files(), ...project }), ".smllm/config.toml");
  await window.hasErrors(1);

  await window.openFile("lint.toml");
  await window.type("ignroe = 1");
  await window.hasErrors(2);
  await window.command("File: Revert File");
  await window.hasErrors(1);

  await window.openFile(FILE);
  await window.command("View: Keep Editor");
  await window.openFile("enter-WORK.md");
  await window.type("Take care. ");
  await window.openFile(FILE);
  await hoverShows(window, 10, 4, "Take care. Do the job");
  await window.openFile("enter-WORK.md");
  await window.command("File: Revert File");
  await window.openFile(FILE);
  await hoverShows(window, 10, 4, "<instructions>Do the job");
});

test("Tab goes through a snippet's fields, whatever was typed", async () => {
  const window = await editor.open(editor.folder(files(MACHINE.replace("host }\n", "host } # reasonable\n    \n"))), FILE);
  await window.shows("enter-WORK.md");
  await window.goTo(9, 5);
  await window.complete("event with a param");
  for (const field of ["reject", "Not good.", "reason"]) {
    await window.page.keyboard.type(field, { delay: 150 });
    await window.press("Tab");
  }
  await window.type("Why not.");
  await window.shows("required: [reason]");
  await window.shows('reason: { description: "Why not." }');
});

test("a typo is marked where it was typed, and a hover shows a prompt to its end", async () => {
  const prompt = `${"Take great care over this part of the job, as it matters.\n".repeat(30)}Then fire done.\n`;
  const window = await editor.open(editor.folder({ ...files(), "enter-WORK.md": prompt }), FILE);
  await hoverShows(window, 10, 4, "Then fire done.");
  await window.goTo(20, 9);
  await window.press("Delete");
  await eventually(async () => {
    await window.goTo(20, 9);
    await window.press("Control+.");
    await window.page.locator(".action-widget .monaco-list-row.focused", { hasText: "`approved`" }).waitFor(SOON);
  });
  await window.press("Enter");
  await window.shows("approved: SHIPPED");
});

test("a first machine gets a config, and a rename lists what it left", async () => {
  const window = await editor.open(editor.folder(files(`${MACHINE}# After WORK comes the review.\n`)), FILE);
  await eventually(async () => {
    await window.goTo(1, 5);
    await window.press("Control+.");
    await window.page.locator(".action-widget .monaco-list-row.focused", { hasText: "config.toml" }).waitFor(SOON);
  });
  await window.press("Enter");
  await eventually(() => assert(existsSync(`${window.folder}/.smllm/config.toml`)));

  await window.openFile(FILE);
  await window.goTo(10, 4);
  await window.press("F2");
  await window.page.locator(".rename-box input:focus").fill("BUILD");
  await window.press("Enter");
  await window.notified("After WORK comes");
});

test("a listed machine that is deleted is a problem while the config is closed", async () => {
  const config = `[machines]\nfiles = ["../${FILE}", "../other.smllm.yaml"]\n`;
  const project = { ".smllm/config.toml": config, "other.smllm.yaml": MACHINE.replace("id: job", "id: other") };
  const window = await editor.open(editor.folder({ ...files(), ...project }), FILE);
  await window.shows("enter-WORK.md");
  await eventually(async () => {
    write(window.folder, project);
    await window.hasErrors(0);
    rmSync(`${window.folder}/other.smllm.yaml`);
    await window.page.locator('[id="status.problems"][aria-label*="Errors: 1"]').waitFor(SOON);
  });
});
