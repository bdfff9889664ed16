// One run of the server's program, with the client that talks to it.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { CloseAction, ErrorAction, LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

const SECONDS_TO_ANSWER = 60;
const SECONDS_TO_EXIT = 2;
const [LAST_LINES, LAST_LETTERS] = [4, 500];

/** Its own pop-ups name neither the program nor the cause, so they only go to the log. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Run {
  readonly client: LanguageClient;
  private child: ChildProcessWithoutNullStreams | undefined;
  private stderr = "";
  private end: (how: string) => void = () => undefined;
  /** How the run ended, as the rest of a sentence about the program. */
  readonly ended = new Promise<string>((resolve) => (this.end = resolve));

  constructor(
    readonly program: string,
    cwd: string | undefined,
    options: LanguageClientOptions,
  ) {
    this.client = new QuietClient("smllm", () => Promise.resolve(this.spawn(cwd)), {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          this.endSoon("closed its output");
          return { action: CloseAction.DoNotRestart };
        },
      },
    });
  }

  /** Whether the program answered as a server. If not, the run ends. */
  async start(): Promise<boolean> {
    const silence = setTimeout(() => this.kill(`gave no answer in ${SECONDS_TO_ANSWER} seconds`), SECONDS_TO_ANSWER * 1000);
    const starting = this.client.start().catch((error: unknown) => this.endSoon(`failed (${String(error)})`));
    await Promise.race([starting, this.ended]);
    clearTimeout(silence);
    return this.client.isRunning();
  }

  async stop(): Promise<void> {
    if (this.client.isRunning()) this.endSoon("was stopped");
    else this.kill("was stopped");
    // This rejects if the server is dead or hangs.
    await this.client.dispose().catch(() => undefined);
  }

  /** The end of what the program wrote to stderr. */
  lastLines(): string[] {
    const lines = stripVTControlCharacters(this.stderr).split("\n");
    return lines.map((line) => line.trim()).filter(Boolean).slice(-LAST_LINES);
  }

  private spawn(cwd: string | undefined): ChildProcessWithoutNullStreams {
    const child = (this.child = spawn(this.program, { cwd }));
    child.stderr.on("data", (chunk: Buffer) => (this.stderr = (this.stderr + chunk.toString()).slice(-LAST_LETTERS)));
    child.on("error", (error: NodeJS.ErrnoException) => {
      // The program itself was just found, so what is missing is on its `#!` line.
      this.end(error.code === "ENOENT" ? "needs an interpreter that is missing" : `cannot be run (${error.message})`);
    });
    child.on("close", (code, signal) => this.end(signal ? `was ended by ${signal}` : `exited with code ${code ?? 0}`));
    return child;
  }

  /** Leaves the program time to exit by itself, which tells more. */
  private endSoon(how: string): void {
    void sleep(SECONDS_TO_EXIT * 1000).then(() => this.kill(how));
  }

  private kill(how: string): void {
    this.end(how);
    this.child?.kill("SIGKILL");
  }
}
