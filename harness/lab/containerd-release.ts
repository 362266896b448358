import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { semver } from "../support/libraries.js";
import type { Machine } from "../node/machine.js";
import { Node } from "../node/node.js";
import { requireKnownOptions, UsageError } from "../support/errors.js";
import { upstreamReleaseOf, type Column } from "./columns.js";
import type { LabState } from "./lab-state.js";
import { takeNodeFiles } from "./node-files.js";

export interface ReleaseOptions {
  /**
   * The one node that must be able to run the release. By default every node of the lab must, or the scenario fails
   * with the reason. Debian's binaries from 1.6 need a newer glibc than the 1.4 node has.
   */
  for?: Node;
}

export interface ContainerdRelease {
  /** What its binaries report, such as "2.1.9". */
  version: string;
  /** A .tar.gz with containerd, ctr and the shims in bin/. */
  tarball: Buffer;
  /** The tarball's, in hexadecimal. It is upstream's only for a downloaded release: a built-in version is Debian's. */
  sha256: string;
  /** Where upstream publishes this version. */
  url: string;
  /** The tarball and its .sha256sum file at upstream's paths, for `lab.site("github.com", { files })`. */
  files: Record<string, Buffer>;
}

/** Otherwise the loader's complaint could pass for the failure that a scenario expects of an upgrade. */
async function requireGlibc(machine: Machine, needed: string, version: string): Promise<void> {
  const { stdout } = await machine.exec(["sh", "-c", "getconf GNU_LIBC_VERSION"], { mayPrecedeDaemon: true });
  const found = semver().coerce(stdout);
  if (found && semver().satisfies(found, `>=${needed}`)) return;
  throw new UsageError(
    `containerd ${version} cannot run on "${machine.name}". Its binaries need glibc ${needed}, and that node has ` +
      `${stdout.trim() || "no glibc"}. Use a newer node, as in lab.node({ containerd: "1.6" }), or a static build. ` +
      "If the release is meant for another node, say so with { for: node }.",
  );
}

/** Upstream's own tarball has the checksum that installers pin. A machine that only loaded the image lacks it. */
async function upstreamTarball(column: Column, architecture: string): Promise<Buffer | undefined> {
  const release = upstreamReleaseOf(column);
  if (!release) return undefined;
  const { cachedRelease } = await import("../engine/images/custom-containerd/release.js");
  const path = await cachedRelease(release, architecture);
  return path === undefined ? undefined : readFile(path);
}

export async function packRelease(
  state: LabState,
  column: Column,
  options: ReleaseOptions,
): Promise<ContainerdRelease> {
  requireKnownOptions("lab.containerdRelease()", options, ["for"]);
  const target = options.for;
  if (target !== undefined && !(target instanceof Node)) {
    throw new UsageError('"for" of lab.containerdRelease() must be a node, as `await lab.node()` gives.');
  }
  const { tag, containerd = "" } = await state.machines.image(column.image);
  // A build may add a note such as "+unknown", which no release's name has.
  const version = containerd.replace(/\+.*/, "");
  const packed = await takeNodeFiles(state, { node: tag }, buffer);
  const glibc = String(packed.get("glibc")).trim();
  await state.machines.withEach(async (machine) => {
    if (glibc && (!target || target.address === machine.address)) await requireGlibc(machine, glibc, version);
  });

  const { architecture } = state.shared.placement.engine;
  const tarball = (await upstreamTarball(column, architecture)) ?? packed.get("release.tar.gz")!;
  const sha256 = createHash("sha256").update(tarball).digest("hex");
  const name = `containerd-${version}-linux-${architecture}.tar.gz`;
  const path = `/containerd/containerd/releases/download/v${version}/${name}`;
  const files = { [path]: tarball, [`${path}.sha256sum`]: Buffer.from(`${sha256}  ${name}\n`) };
  return { version, tarball, sha256, url: `https://github.com${path}`, files };
}
