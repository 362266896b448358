import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import type { ImageSpec } from "../engine/images/index.js";
import { builtInVersions, defaultVersion } from "../engine/versions.js";
import { RigError, UsageError } from "../errors.js";
import { anyVersion } from "../evidence/results.js";

/** A column of the matrix: a containerd, and the node image that has it. It is plain JSON. */
export interface Target {
  label: string;
  image: ImageSpec;
  /** How the user wrote it, if it is not a built-in version. */
  spelling?: string;
}

export const runOnceTarget: Target = { label: anyVersion, image: { kind: "node", label: defaultVersion.label } };

const builtInLabels = builtInVersions.map(({ label }) => label);
const releaseNumber = /^v?(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)\.?\d+)?)$/;
const validLabel = /^\w[\w.+-]{0,63}$/;

function onDisk(spelling: string, written: string, chosenLabel?: string): Target {
  if (!written) throw new UsageError(`"${spelling}" has no path. Write LABEL=PATH, with a tarball or a folder.`);
  // A shell leaves ~ alone after a comma.
  const path = resolve(written.replace(/^~(?=\/|$)/, homedir));
  const name = basename(path).replace(/\.(tar\.gz|tgz|tar)$/, "");
  const label = chosenLabel ?? name.replace(/[^\w.+-]+/g, "-");
  if (!validLabel.test(label)) {
    throw new UsageError(
      `"${label}" cannot be a label. Write LABEL=PATH, with a label of up to 64 letters, digits and . _ + - that starts with a letter or digit.`,
    );
  }
  if (label === anyVersion || builtInLabels.includes(label)) {
    const owner = label === anyVersion ? "scenarios that run once" : "a built-in version";
    throw new UsageError(`The label "${label}" is reserved for ${owner}. Choose another, as in mine=${written}.`);
  }
  return { label, spelling, image: { kind: "given", label, source: { path } } };
}

function parseTarget(spelling: string): Target {
  if (builtInLabels.includes(spelling)) return { label: spelling, image: { kind: "node", label: spelling } };
  const release = releaseNumber.exec(spelling)?.[1];
  if (release) {
    const label = `v${release}`;
    return { label, spelling, image: { kind: "given", label, source: { release } } };
  }
  const [, label, path] = /^([^=/]*)=(.*)$/s.exec(spelling) ?? [];
  if (path !== undefined) return onDisk(spelling, path, label);
  if (spelling.includes("/") || existsSync(spelling)) return onDisk(spelling, spelling);
  throw new UsageError(
    `Unknown containerd version "${spelling}". Choose from: ${builtInLabels.join(", ")}. ` +
      "Or give a release such as v1.7.24, or LABEL=PATH for a tarball or a folder of binaries.",
  );
}

/** Reads the value of `--containerd`, with no download and no engine. With none, it is every built-in version. */
export function parseTargets(list?: string): Target[] {
  const targets = (list?.split(",") ?? builtInLabels).map((spelling) => parseTarget(spelling.trim()));
  const repeated = targets.find(({ label }, at) => targets.findIndex((other) => other.label === label) < at);
  if (repeated) {
    throw new UsageError(
      `Two versions have the label "${repeated.label}". Results go by label, so drop one, or name each as LABEL=PATH.`,
    );
  }
  return targets;
}

/**
 * Like `parseTargets`, but also makes the image of each release, tarball and folder. So a bad one is refused before
 * any cell starts, and binaries that are rebuilt during the run do not change it. A rig error is kept for its column.
 */
export async function resolveTargets(list: string | undefined, onProgress?: (line: string) => void): Promise<Target[]> {
  const targets = parseTargets(list);
  if (!targets.some(({ image }) => image.kind === "given")) return targets;

  const { acquireEngine } = await import("../engine/connect.js");
  const { ensureImages } = await import("../engine/images/index.js");
  const engine = await acquireEngine();
  try {
    // One at a time, as each holds its binaries in memory.
    for (const target of targets.filter(({ image }) => image.kind === "given")) {
      try {
        const [image] = await ensureImages(engine, [target.image], onProgress);
        target.image = { kind: "ready", image: image! };
      } catch (error) {
        if (!(error instanceof RigError)) throw error;
        target.image = { kind: "failed", reason: error.message };
      }
    }
    return targets;
  } finally {
    await engine.release();
  }
}
