// Finds the server's program.
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

const WINDOWS = process.platform === "win32";
const NAME = "smllm-lsp";

export interface Search {
  setting: string;
  folders: string[];
  trusted: boolean;
}

/** The first program of the setting, else of a folder's `.venv`, else of `PATH`. An untrusted folder supplies none. */
export function locate({ setting, folders, trusted }: Search): string | undefined {
  const inVenv = path.join(".venv", WINDOWS ? "Scripts" : "bin", NAME);
  const candidates = setting ? named(setting, folders) : [...named(inVenv, folders), ...named(NAME, folders)];
  return candidates
    .map((file) => (WINDOWS && !file.toLowerCase().endsWith(".exe") ? `${file}.exe` : file))
    .find((file) => isProgram(file) && (trusted || !folders.some((folder) => holds(folder, file))));
}

function named(name: string, folders: string[]): string[] {
  const file = name.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(file)) return [file];
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return (path.basename(file) === file ? onPath : folders).map((folder) => path.join(folder, file));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A link counts both where it is and where it leads. */
function holds(folder: string, file: string): boolean {
  const roots = existsSync(folder) ? [folder, realpathSync(folder)] : [folder];
  const ways = roots.flatMap((root) => [file, realpathSync(file)].map((each) => path.relative(root, each)));
  return ways.some((way) => way.split(path.sep)[0] !== ".." && !path.isAbsolute(way));
}
