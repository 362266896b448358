import { posix } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { chunksOf, type Content } from "../support/content.js";
import { RigError, UsageError } from "../support/errors.js";
import { wholeWords } from "../evidence/excerpt.js";
import type { Redactor } from "../formats/secrets/redactor.js";
import type { WrittenFile } from "../evidence/results.js";
import { commandSeconds, type Machine } from "./machine.js";

/** How much of a file is searched for secrets. */
export const searchedBytes = 64 * 1024;
const largestReadMebibytes = 128;
const excerptBytes = 4096;
const longFileExcerptBytes = 400;

export interface WriteOptions {
  /** Such as 0o755. A new file gets 0o644, and an old one keeps its mode. */
  mode?: number;
}

export function requireAbsolute(path: string): void {
  if (!posix.isAbsolute(path))
    throw new UsageError(`"${path}" is not an absolute path on the node. Start it with "/".`);
}

/** A tmpfs is the node's own, so it is the scenario that has filled it. */
async function isOnEnginesDisk(machine: Machine, path: string): Promise<boolean> {
  const script = 'while [ ! -e "$1" ]; do set -- "$(dirname "$1")"; done; [ "$(stat -Lf -c %T "$1")" = tmpfs ]';
  return (await machine.exec(["sh", "-c", script, "sh", path], { mayPrecedeDaemon: true })).status !== 0;
}

/** Runs a script that changes `path`, its $1, once the folders above exist. */
export async function changePath(
  machine: Machine,
  path: string,
  script: string,
  argument: string,
  input?: Content,
): Promise<void> {
  const command = ["sh", "-c", `{ [ -d "\${1%/*}/" ] || mkdir -p "\${1%/*}/"; } && ${script}`, "sh", path, argument];
  // systemd does not look at a changed unit until it is reloaded.
  const mayPrecedeDaemon = posix.normalize(path).startsWith("/etc/systemd/system/");
  const { status, stderr } = await machine.exec(command, { input, mayPrecedeDaemon });
  if (status === 0) return;
  const problem = `Could not write ${path} on the node: ${stderr.trim()}`;
  if (!stderr.includes("No space left") || !(await isOnEnginesDisk(machine, path))) throw new UsageError(problem);
  machine.watchdog.fail(new RigError(`${problem}\nFree some of the engine's disk.`));
  throw machine.watchdog.error;
}

/** Learns the secrets in a file's start, and gives its entry in the results. */
export function describeFile(
  machine: Machine,
  path: string,
  start: Buffer,
  bytes: number,
  redactor: Redactor,
): WrittenFile {
  const file = { node: machine.name, path, bytes };
  if (start.includes(0)) return { ...file, excerpt: "", truncated: true };
  const known = start.toString();
  redactor.learnFromFile(path, known);
  const truncated = bytes > excerptBytes;
  return {
    ...file,
    excerpt: truncated ? wholeWords(start.toString("utf8", 0, longFileExcerptBytes)) : known,
    truncated,
  };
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
    for await (const chunk of chunksOf(content)) {
      if (bytes < searchedBytes) start = Buffer.concat([start, chunk.subarray(0, searchedBytes - bytes)]);
      bytes += chunk.length;
      yield chunk;
    }
  }
  await changePath(
    machine,
    path,
    'cat >"$1" && { [ -z "$2" ] || chmod "$2" "$1"; }',
    mode?.toString(8) ?? "",
    measured(),
  );
  return describeFile(machine, path, start, bytes, redactor);
}

/** The whole file or an error, where a command's output would keep only its end. */
export async function readFile(machine: Machine, path: string): Promise<Buffer> {
  const limit = largestReadMebibytes * 1024 ** 2;
  // A file that gives its size is refused at once, without a word. A device or a pipe is read up to the limit.
  const script = 'size=$(stat -Lc %s -- "$1") && [ "$size" -le "$2" ] && exec head -c "$(($2 + 1))" -- "$1"';
  await machine.daemonStarted();
  const head = machine.spawn(["sh", "-c", script, "sh", path, String(limit)]);
  head.stdin.end();
  const ended = Promise.all([head.status, buffer(head.stdout), text(head.stderr)]);
  const [status, content, complaint] = await machine.watchdog.wait(commandSeconds, `${path} to be read`, ended);
  if (status === 0 && content.length <= limit) return content;
  const tooLarge = `it has over ${largestReadMebibytes} MiB. Look at it there, with node.run and grep, tail or sha256sum.`;
  throw new UsageError(`Could not read ${path} on "${machine.name}": ${complaint.trim() || tooLarge}`);
}
