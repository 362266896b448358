import { hostname, release } from "node:os";
import { acquireEngine, type Engine } from "../engine/connect.js";
import { listImages, type ListedImage } from "../engine/images/index.js";
import { RigError } from "../support/errors.js";
import { checkForwarding, listForwardChains } from "./forward-chain.js";
import {
  checkDisk,
  checkInotify,
  checkKernel,
  checkSelinux,
  checkUserNamespace,
  freeBytes,
  readHostText,
  type HostFinding,
} from "./host-checks.js";
import { missingFor, packageNames } from "./needs.js";

interface EngineInfo {
  Name: string;
  KernelVersion: string;
  DockerRootDir: string;
  Driver: string;
  CgroupVersion?: string;
  SecurityOptions?: string[] | null;
}

async function checkEngine(engine: Engine, info: EngineInfo): Promise<HostFinding[]> {
  const subject = "engine";
  const findings: HostFinding[] = [
    { subject, level: "ok", detail: `${engine.description}, ${engine.architecture}, ${engine.cores} cores` },
  ];
  const { ApiVersion } = await engine.docker.version();
  if (Number(ApiVersion.split(".")[1]) < 41) {
    findings.push({
      subject,
      level: "problem",
      detail: `Docker API ${ApiVersion} is too old to give each node its own cgroup namespace`,
      remedy: "Upgrade to Docker 20.10 or later.",
    });
  }
  const securityOptions = info.SecurityOptions ?? [];
  findings.push(...checkUserNamespace(securityOptions, info.CgroupVersion), ...checkSelinux(securityOptions));
  if (info.Driver === "vfs") {
    findings.push({
      subject,
      level: "note",
      detail: "the vfs storage driver copies a whole image for each node",
      remedy: `Put ${info.DockerRootDir} on ext4 or xfs, so that the engine can use overlay2.`,
    });
  }
  return findings;
}

function checkPackages(engine: Engine, imagesBuilt: boolean): HostFinding {
  const missing = packageNames(missingFor(engine.kind));
  if (missing.length === 0) return { subject: "packages", level: "ok", detail: "none missing" };
  return {
    subject: "packages",
    level: imagesBuilt ? "note" : "problem",
    detail: `building images needs ${missing.join(", ")}`,
    remedy: "Run `pullrig setup`.",
  };
}

function checkImages(images: ListedImage[]): HostFinding[] {
  const subject = "images";
  const current = images.filter(({ superseded }) => !superseded);
  const unbuilt = current.filter(({ present }) => !present).map(({ name }) => name);
  const findings: HostFinding[] = [
    unbuilt.length === 0
      ? { subject, level: "ok", detail: `all ${current.length} are built` }
      : {
          subject,
          level: "note",
          detail: `not built yet: ${unbuilt.join(", ")}`,
          remedy: "A run builds what it needs. To do it now: pullrig images build",
        },
  ];
  if (images.length > current.length) {
    findings.push({
      subject,
      level: "note",
      detail: `${images.length - current.length} superseded, which no run uses any more`,
      remedy: "To free their space: pullrig clean --images, then build again.",
    });
  }
  return findings;
}

function checkHost(): HostFinding[] {
  return [...checkKernel(readHostText), ...checkInotify(readHostText)];
}

export async function examineHost(): Promise<HostFinding[]> {
  let engine: Engine;
  try {
    engine = await acquireEngine();
  } catch (error) {
    if (!(error instanceof RigError)) throw error;
    const wouldBeLocal = process.platform === "linux" && !/^(tcp|ssh):/.test(process.env.DOCKER_HOST ?? "");
    return [
      { subject: "engine", level: "problem", detail: "cannot be used", remedy: error.message },
      ...(wouldBeLocal ? checkHost() : []),
    ];
  }
  try {
    const info = (await engine.docker.info()) as EngineInfo;
    const images = await listImages(engine);
    const imagesBuilt = images.every(({ present }) => present);
    const local = info.Name === hostname() && info.KernelVersion === release();
    const machine: HostFinding[] = local
      ? [...checkHost(), checkDisk(info.DockerRootDir, freeBytes(info.DockerRootDir), imagesBuilt)]
      : [
          {
            subject: "host",
            level: "note",
            detail: `the engine runs on ${info.Name}, so kernel, limits and disk were not checked`,
          },
        ];
    return [
      ...(await checkEngine(engine, info)),
      checkPackages(engine, imagesBuilt),
      ...machine,
      ...(engine.kind === "private" ? [checkForwarding(readHostText, listForwardChains(readHostText))] : []),
      ...checkImages(images),
    ];
  } finally {
    await engine.release();
  }
}
