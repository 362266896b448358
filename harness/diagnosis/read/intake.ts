import { resolve } from "node:path";
import { UsageError } from "../../support/errors.js";
import { redact } from "../../formats/secrets/redactor.js";
import type { JujuInput } from "../runtimes/containerd/juju-charm.js";
import { assumedRuntime } from "../runtimes/index.js";
import type { Customer, FileRole, NodeFile, RuntimeService } from "../customer.js";
import type { ReadLimits } from "./limits.js";
import type { Root } from "./tree/root.js";
import type { HeldFile } from "./tree/tree.js";

/** One of the node's own files, sent without its path. */
export interface LooseFile {
  /** A drop-in has the kind "unit", and a profile has the kind "environment-file". */
  kind: FileRole;
  name: string;
  /** Where it goes, unless another file names a path for it. */
  path?: string;
  /** For a kind that several runtimes have: its path once the runtime is named. */
  pathFor?: (runtime: RuntimeService) => string | undefined;
  /** The path follows from the file's name or folder, and is not only the likeliest. */
  known: boolean;
  content: Buffer;
  source: string;
}

const listedProblems = 50;

/** /lib is a link to /usr/lib on today's systems. */
export function onePlace(path: string): string {
  return path.replace(/^\/lib\//, "/usr/lib/");
}

/** Notes quote paths from the input, which can hold anything. */
function printable(note: string): string {
  return redact(note)
    .slice(0, 2000)
    .replace(/\p{Cc}/gu, "?");
}

/** All that the inputs have given so far. */
export class Intake {
  readonly roots: Root[] = [];
  readonly loose: LooseFile[] = [];
  readonly clusterFiles: HeldFile[] = [];
  /** In words: what may affect the pull, and is of no kind that pullrig can use. */
  readonly unusable: string[] = [];
  readonly juju: JujuInput = { bundles: [], model: new Map() };
  readonly customer: Customer = {
    runtime: assumedRuntime.service,
    files: [],
    outsideSettings: [],
    passwordsMasked: false,
    unusable: this.unusable,
    used: [],
    ignored: [],
    assumptions: [],
  };
  private readonly byPlace = new Map<string, NodeFile>();
  private readonly problems = new Set<string>();

  constructor(
    readonly limits: ReadLimits,
    private readonly logPath?: string,
  ) {}

  /** Whether a file of the input is `--log`, which is read as a log and so is never left unused. */
  isLog(source: string): boolean {
    return this.logPath !== undefined && resolve(source) === resolve(this.logPath);
  }

  fileAt(path: string): NodeFile | undefined {
    return this.byPlace.get(onePlace(path));
  }

  add(file: NodeFile): void {
    const earlier = this.fileAt(file.path);
    if (!earlier) {
      this.byPlace.set(onePlace(file.path), file);
      this.customer.files.push(file);
    } else if (!earlier.content.equals(file.content)) {
      this.conflict(file, earlier);
    }
  }

  private conflict(file: NodeFile, earlier: NodeFile): void {
    const differsAt = file.content.findIndex((byte, index) => byte !== earlier.content[index]);
    const same = file.content.subarray(0, differsAt < 0 ? undefined : differsAt);
    let line = 1;
    for (let at = same.indexOf(0x0a); at >= 0; at = same.indexOf(0x0a, at + 1)) line++;
    this.problem(
      file.source,
      `this and ${earlier.source} are both copies of ${file.path}, and differ at its line ${line}. Give only one of them.`,
    );
  }

  note(list: "used" | "ignored" | "assumptions", note: string): void {
    this.customer[list].push(printable(note));
  }

  problem(where: string, cause: string): void {
    this.problems.add(printable(`${where}: ${cause}`));
  }

  refusal(error: UsageError): void {
    this.problems.add(printable(error.message));
  }

  /** Notes why a step could not be done and goes on, so that all problems are told at once. */
  async attempt(where: string, step: () => void | Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      const { code, syscall, path } = error as NodeJS.ErrnoException;
      if (error instanceof UsageError) this.refusal(error);
      else if (code === "ENOENT") this.problem(path ?? where, "there is no such file or folder.");
      else if (syscall) this.problem(path ?? where, `it cannot be read (${code}). Check the path and its permissions.`);
      else throw error;
    }
  }

  throwProblems(): void {
    if (this.problems.size === 0) return;
    const lines = [...this.problems].slice(0, listedProblems);
    if (this.problems.size > listedProblems) lines.push(`and ${this.problems.size - listedProblems} more`);
    throw new UsageError(["The input cannot be read:", ...lines].join("\n  "));
  }
}
