import { createReadStream } from "node:fs";
import { readdir, readlink, lstat, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { RigError, UsageError } from "../errors.js";
import { wholeWords } from "../evidence/excerpt.js";
import type { Redactor } from "../evidence/redaction.js";
import type { WrittenFile } from "../evidence/results.js";
import type { Content, Machine } from "./machine.js";

/** How much of a file is searched for secrets. */
const keptBytes = 64 * 1024;
const excerptBytes = 4096;
const longFileExcerptBytes = 400;

export interface WriteOptions {
  /** Such as 0o755. A new file gets 0o644, and an old one keeps its mode. */
  mode?: number;
}

function requireAbsolute(path: string): void {
  if (!posix.isAbsolute(path))
    throw new UsageError(`"${path}" is not an absolute path on the node. Start it with "/".`);
}

async function change(
  machine: Machine,
  path: string,
  script: string,
  argument: string,
  input?: Content,
): Promise<void> {
  const command = ["sh", "-c", `mkdir -p "\${1%/*}/" && ${script}`, "sh", path, argument];
  const { status, stderr } = await machine.exec(command, { input });
  if (status === 0) return;
  const problem = `Could not write ${path} on the node: ${stderr.trim()}`;
  if (!stderr.includes("No space left")) throw new UsageError(problem);
  machine.watchdog.fail(new RigError(`${problem}\nFree some of the engine's disk.`));
  throw machine.watchdog.error;
}

/** Streams the content to the node. Only its start is ever held here. */
export async function writeFile(
  machine: Machine,
  path: string,
  content: Content,
  { mode }: WriteOptions,
  redactor: Redactor,
): Promise<WrittenFile> {
  requireAbsolute(path);
  let start = Buffer.alloc(0);
  let bytes = 0;
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of typeof content === "string" || content instanceof Uint8Array ? [content] : content) {
      const piece = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
      if (bytes < keptBytes) start = Buffer.concat([start, piece.subarray(0, keptBytes - bytes)]);
      bytes += piece.length;
      yield piece;
    }
  }
  await change(machine, path, 'cat >"$1" && { [ -z "$2" ] || chmod "$2" "$1"; }', mode?.toString(8) ?? "", measured());

  const truncated = bytes > excerptBytes;
  const text = truncated ? wholeWords(start.toString("utf8", 0, longFileExcerptBytes)) : start.toString();
  const binary = start.includes(0);
  if (!binary) redactor.learnFrom(start.toString());
  return { node: machine.name, path, bytes, excerpt: binary ? "" : text, truncated: truncated || binary };
}

/** Copies a local file, or a folder's contents, with their modes. Links inside a folder stay links. */
export async function* copyFiles(
  machine: Machine,
  from: string,
  to: string,
  redactor: Redactor,
  inspect = stat,
): AsyncGenerator<WrittenFile> {
  requireAbsolute(to);
  const source = await inspect(from).catch(() => {
    throw new UsageError(
      `There is no ${from} to copy. For a file beside the scenario, pass new URL("./name", import.meta.url).`,
    );
  });
  if (source.isSymbolicLink()) {
    await change(machine, to, 'ln -sfn -- "$2" "$1"', await readlink(from));
  } else if (source.isDirectory()) {
    await change(machine, `${to}/`, "true", "");
    for (const name of await readdir(from))
      yield* copyFiles(machine, join(from, name), posix.join(to, name), redactor, lstat);
  } else {
    yield await writeFile(machine, to, createReadStream(from), { mode: source.mode & 0o777 }, redactor);
  }
}
