import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { open, statfs, unlink, type FileHandle } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type Docker from "dockerode";
import { RigError } from "../../support/errors.js";
import type { BuildLog } from "./build-log.js";
import { engineEvents } from "./engine-stream.js";
import { debianArchive, withPackageSource, type PackageSource } from "./package-source.js";
import { imageLabel, type ImagePlan } from "./recipes.js";
import { hostProxyVariables } from "./settings.js";

const defaultMirror = "http://deb.debian.org/debian";
const debianKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
const retiredKeyring = "/usr/share/keyrings/debian-archive-removed-keys.gpg";
// Descriptor 3 closes when we end, even by kill -9. The whole group is then told to stop, and mmdebstrap tidies up.
const tetheredMmdebstrap = '(read -r _ <&3; kill -TERM 0) >/dev/null & exec mmdebstrap "$@" 3<&-';
const notFoundStatus = 127;
const bootstrapBytes = 300 * 1024 ** 2;

/** Makes a base image from Debian's packages, with no registry. */
export async function bootstrapBase(docker: Docker, plan: ImagePlan, log: BuildLog): Promise<void> {
  log.stage("bootstrapping from Debian's packages");
  const tarball = await namelessFile();
  try {
    await withPackageSource(log, (source) => mmdebstrap(plan, source, tarball, log));

    log.stage("importing");
    const response = await docker.importImage(tarball.createReadStream({ start: 0 }), {
      repo: plan.tag,
      changes: `LABEL ${imageLabel}=base`,
    });
    for await (const event of engineEvents(response, log)) void event;
  } finally {
    await tarball.close();
  }
}

/** It has no name, so it is gone however this process ends. */
async function namelessFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `pullrig-base-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  await unlink(path);
  return file;
}

function sourceLine({ mirror = defaultMirror }: PackageSource, suite: string): string {
  // By the time that a suite is in the archive, this machine's keyring may have retired its key.
  const retired = mirror === debianArchive && existsSync(retiredKeyring);
  return `deb ${retired ? `[signed-by=${debianKeyring},${retiredKeyring}] ` : ""}${mirror} ${suite} main\n`;
}

async function mmdebstrap(
  { suite, context }: ImagePlan,
  source: PackageSource,
  tarball: FileHandle,
  log: BuildLog,
): Promise<void> {
  const options = [
    "--variant=apt",
    "--format=tar",
    // For a mirror on https.
    "--include=ca-certificates",
    // As text, since an unprivileged mmdebstrap runs its hooks as a user who may not be able to read our folder.
    `--customize-hook=${context.get("finish-base")?.toString()}`,
    // Other distributions ship Debian's keys, but their apt does not trust them.
    ...(existsSync(debianKeyring) ? [`--keyring=${debianKeyring}`] : []),
    `--aptopt=Acquire::Check-Valid-Until "${source.checksDates}"`,
  ];
  // A pipe would break if we were killed, and take mmdebstrap down before it had tidied up.
  const output = await namelessFile();
  const child = spawn("/bin/sh", ["-c", tetheredMmdebstrap, "sh", ...options, suite, "-", "-"], {
    env: { ...process.env, ...hostProxyVariables(), LC_ALL: "C", PULLRIG_SUITE: suite },
    stdio: ["pipe", tarball.fd, output.fd, "pipe"],
    detached: true,
  });
  // The mirror may hold a password, so it stays off the command line. If the pipe breaks, the exit status says why.
  child.stdin?.on("error", () => {}).end(sourceLine(source, suite));
  const [code, signal] = (await once(child, "exit")) as [number | null, string];
  child.stdio[3]?.destroy();
  log.write(await text(output.createReadStream({ start: 0 })));
  // On a full disk, the output may lack the very line that says so.
  const { bavail, bsize } = await statfs(tmpdir());
  if (code !== 0 && bavail * bsize < bootstrapBytes)
    log.write(`pullrig: ${tmpdir()} has too little space for a base.\n`);
  if (code === notFoundStatus && /mmdebstrap.*not found/.test(log.text)) {
    throw new RigError(
      'Bootstrapping a base image needs mmdebstrap. Run "pullrig setup", or set PULLRIG_BASE to an image such as debian:{suite}-slim.',
    );
  }
  if (code !== 0) throw log.failure(`mmdebstrap ended with ${code ?? signal}`);
}
