import { readdir, readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { messageOf, UsageError } from "../../../support/errors.js";
import { tarEntries } from "../tar-file.js";
import { architectureOf } from "./elf.js";

/** Programs by their names. */
export type Binaries = Map<string, Buffer>;

const required = ["containerd", "ctr", "containerd-shim-runc-v2"];
const taken = /^(containerd|ctr|containerd-shim(-[\w-]+)?)$/;
const limitMiB = 1024;

/** Returns a function that counts bytes before they are read, and throws once they pass the limit. */
function sizeGuard(): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (total > limitMiB * 2 ** 20) throw new Error(`its binaries are larger than ${limitMiB} MiB together`);
  };
}

async function fromFolder(folder: string): Promise<Binaries> {
  const statOf = (...parts: string[]): Promise<Awaited<ReturnType<typeof stat>> | undefined> =>
    stat(join(folder, ...parts)).catch(() => undefined);
  const below = (await statOf("bin", "containerd"))?.isFile() || !(await statOf("containerd"))?.isFile();
  const place = below && (await statOf("bin"))?.isDirectory() ? "bin" : ".";
  const count = sizeGuard();
  const binaries: Binaries = new Map();
  for (const name of await readdir(join(folder, place))) {
    const file = taken.test(name) ? await statOf(place, name) : undefined;
    if (!file?.isFile()) continue;
    count(Number(file.size));
    binaries.set(name, await readFile(join(folder, place, name)));
  }
  return binaries;
}

async function fromTarball(path: string): Promise<Binaries> {
  const count = sizeGuard();
  const folders = new Map<string, Binaries>();
  for await (const { header, contents } of tarEntries(path)) {
    const { dir, base } = posix.parse(posix.normalize(header.name));
    if (header.type !== "file" || !taken.test(base)) continue;
    count(header.size ?? 0);
    folders.set(dir, (folders.get(dir) ?? new Map<string, Buffer>()).set(base, await buffer(contents)));
  }
  // A package also has files such as etc/default/containerd.
  const builds = [...folders].filter(([, files]) => [...files.values()].some(architectureOf));
  if (builds.length > 1) throw new Error(`it has binaries in both ${builds[0]?.[0]}/ and ${builds[1]?.[0]}/`);
  return (builds[0] ?? [...folders][0])?.[1] ?? new Map<string, Buffer>();
}

async function read(path: string): Promise<Binaries> {
  try {
    const found = await stat(path);
    if (found.isDirectory()) return await fromFolder(path);
    if (!found.isFile()) throw new Error("it is neither a file nor a folder");
    return await fromTarball(path);
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === "ENOENT" ? "it does not exist" : messageOf(error);
    throw new UsageError(
      `Cannot take containerd from ${path} (${cause}). Give a folder of binaries, or a .tar or .tar.gz of one.`,
    );
  }
}

/** Reads containerd, ctr and the shims from a folder or a tarball, and refuses a build that the engine cannot run. */
export async function readBinaries(path: string, architecture: string): Promise<Binaries> {
  const binaries = await read(path);
  const missing = required.filter((name) => !binaries.has(name));
  if (missing.length > 0) {
    throw new UsageError(
      `${path} lacks ${missing.join(", ")}. A build needs ${required.join(", ")} side by side, ` +
        'as "make binaries" leaves them in bin/.',
    );
  }
  for (const [name, program] of binaries) {
    const builtFor = architectureOf(program);
    if (builtFor === architecture) continue;
    throw new UsageError(
      `${name} in ${path} is ${builtFor ? `built for ${builtFor}` : "not a Linux binary"}, but the engine runs ` +
        `linux/${architecture}. Build it with GOOS=linux GOARCH=${architecture}.`,
    );
  }
  return binaries;
}
