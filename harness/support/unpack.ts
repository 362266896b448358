// The one way to open what a user has packed: tar, zip, gzip and xz, each told by its content. Nothing is written to disk.
import { spawn } from "node:child_process";
import { basename } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { Header } from "tar-stream";
import { tarStream, yauzl } from "./libraries.js";
import { messageOf, RigError, UsageError } from "./errors.js";
import type { Bytes } from "../../proxy/faults/kind.js";

export interface Member {
  name: string;
  kind: "file" | "folder" | "symlink" | "hardlink" | "special";
  /** Of a link. */
  target?: string;
  /** Undefined if it holds more bytes than that. It must be called before the next member is asked for. */
  read(mostBytes: number): Promise<Buffer | undefined>;
  /** In place of `read`, for content of any size. Only a tar's members have it. */
  stream?: Bytes;
}

export interface UnpackLimits {
  /** A zip is held in memory, since its index is at its end. */
  zipBytes: number;
  /** Throws if the input may not unpack to this much. */
  checkSize(bytes: number): void;
}

export const headBytes = 512;

const signatures = {
  tar: /^[^]{257}ustar( {2})?\0/,
  // eslint-disable-next-line no-control-regex
  gzip: /^\x1f\x8b/,
  xz: /^\xfd7zXZ\0/,
  zip: /^PK\p{Cc}{2}/u,
  bzip2: /^BZh\d1AY/,
  zstd: /^\x28\xb5\x2f\xfd/,
  "7z": /^7z\xbc\xaf/,
  rar: /^Rar!\p{Cc}/u,
};

/** Undefined for a plain file. */
export function packingOf(head: Buffer): string | undefined {
  const start = head.toString("latin1", 0, headBytes);
  return Object.entries(signatures).find(([, signature]) => signature.test(start))?.[0];
}

/** The packing, and the stream with its first bytes put back. */
async function peek(source: Bytes): Promise<{ packing?: string; bytes: Bytes }> {
  const chunks = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < headBytes) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  return { packing: packingOf(head), bytes: whole() };
}

/** An error of the source reaches whoever reads the last stream, so the callback has nothing to do. */
function piped<Last extends NodeJS.WritableStream>(bytes: Bytes, last: Last): Last {
  pipeline(Readable.from(bytes, { objectMode: false }), last, () => {});
  return last;
}

async function* throughXz(bytes: Bytes, label: string): Bytes {
  const xz = spawn("xz", ["--decompress", "--stdout", "--memlimit=1GiB"], { stdio: ["pipe", "pipe", "ignore"] });
  const ended = new Promise<number | null | Error>((resolve) => xz.once("error", resolve).once("close", resolve));
  try {
    piped(bytes, xz.stdin);
    yield* xz.stdout;
    const outcome = await ended;
    if (outcome instanceof Error) {
      throw new UsageError(`${label}: reading it needs the xz program. Install xz-utils, or unpack it elsewhere.`);
    }
    if (outcome !== 0) throw new Error("xz could not unpack it");
  } finally {
    if (xz.pid !== undefined) xz.kill();
  }
}

async function* measured(bytes: Bytes, limits: UnpackLimits): Bytes {
  let size = 0;
  for await (const chunk of bytes) {
    limits.checkSize((size += chunk.length));
    yield chunk;
  }
}

async function upTo(mostBytes: number, bytes: Bytes): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    if ((size += chunk.length) > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const tarKinds: Partial<Record<Header["type"], Member["kind"]>> = {
  file: "file",
  "contiguous-file": "file",
  directory: "folder",
  symlink: "symlink",
  link: "hardlink",
};

async function* tarMembers(bytes: Bytes, limits: UnpackLimits): AsyncGenerator<Member> {
  const tar = tarStream().extract();
  const source = Readable.from(bytes, { objectMode: false });
  source.on("error", (error) => tar.destroy(error)).pipe(tar as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of tar) {
      const { name, type, linkname, size } = entry.header;
      const kind = tarKinds[type] ?? "special";
      if (kind !== "folder") limits.checkSize(entry.offset + size);
      const read = async (most: number): Promise<Buffer | undefined> =>
        size > most ? undefined : upTo(most, entry as Bytes);
      yield { name, kind, target: linkname ?? undefined, read, stream: entry as Bytes };
      entry.resume();
    }
  } finally {
    source.destroy();
  }
}

async function* zipMembers(bytes: Bytes, label: string, limits: UnpackLimits): AsyncGenerator<Member> {
  const whole = await upTo(limits.zipBytes, bytes);
  if (!whole)
    throw new UsageError(`${label}: it is over the size limit for a zip. Unpack it, and give the files inside.`);
  const zip = await yauzl().fromBufferPromise(whole);
  let unpacked = 0;
  for await (const entry of zip.eachEntry()) {
    if (entry.isEncrypted()) throw new UsageError(`${label}: it has a password. Unpack it, and give the files inside.`);
    limits.checkSize((unpacked += entry.uncompressedSize));
    const name = entry.fileName;
    const read = async (most: number): Promise<Buffer | undefined> =>
      entry.uncompressedSize > most ? undefined : upTo(most, await zip.openReadStreamPromise(entry));
    // The top four bits are the type in a Unix file mode, and a link's content is its target.
    const isLink = entry.externalFileAttributes >>> 28 === 0o12;
    if (isLink) yield { name, kind: "symlink", target: (await read(4096))?.toString(), read };
    else yield { name, kind: name.endsWith("/") ? "folder" : "file", read };
  }
}

async function* unpacked(source: Bytes, label: string, limits: UnpackLimits): AsyncGenerator<Member> {
  let { packing, bytes } = await peek(source);
  if (packing === "gzip") ({ packing, bytes } = await peek(piped(bytes, createGunzip({ chunkSize: 2 ** 18 }))));
  else if (packing === "xz") ({ packing, bytes } = await peek(throughXz(bytes, label)));

  if (packing === "tar") yield* tarMembers(measured(bytes, limits), limits);
  else if (packing === "zip") yield* zipMembers(bytes, label, limits);
  else if (packing)
    throw new UsageError(`${label}: it is packed with ${packing}. Unpack it, and give the files inside.`);
  else yield { name: basename(label).replace(/\.[gx]z$/i, ""), kind: "file", read: (most) => upTo(most, bytes) };
}

/** Visits what an archive holds, in one pass. Any other file, compressed or not, is its own only member. */
export async function eachMember(
  source: Readable,
  label: string,
  limits: UnpackLimits,
  visit: (member: Member) => Promise<void>,
): Promise<void> {
  try {
    for await (const member of unpacked(source, label, limits)) await visit(member);
  } catch (error) {
    if (error instanceof UsageError || error instanceof RigError || (error as NodeJS.ErrnoException).syscall)
      throw error;
    throw new UsageError(`${label}: it is cut short or damaged (${messageOf(error)}). Ask for it again.`);
  } finally {
    source.destroy();
  }
}

/** What macOS adds to an archive beside each file. */
export function isMacMetadata(name: string): boolean {
  return /(^|\/)(__MACOSX\/|\._|\.DS_Store$)/.test(name);
}
