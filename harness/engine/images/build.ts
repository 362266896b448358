import { mkdir } from "node:fs/promises";
import type Docker from "dockerode";
import { messageOf, RigError, UsageError } from "../../support/errors.js";
import { cachePath } from "../../support/paths.js";
import { refusal } from "../sweep.js";
import type { BuiltInVersion } from "../../support/versions.js";
import { bootstrapBase } from "./bootstrap.js";
import { BuildFailure, BuildLog, type OnProgress } from "./build-log.js";
import { networkArguments } from "./build-network.js";
import { BuildOrder } from "./build-order.js";
import { buildDockerfile } from "./dockerfile.js";
import { readBinaries } from "./custom-containerd/binaries.js";
import { readTrial, trialScript } from "./custom-containerd/trial.js";
import { askVersions, readVersions, type NodeVersions } from "./node-versions.js";
import { withPackageSource } from "./package-source.js";
import { binariesContext, imageLabel, referenceOf, type ImagePlan, type LabImage } from "./recipes.js";

interface UntaggedNode {
  id: string;
  versions: NodeVersions;
}

const containerdLabel = "pullrig.containerd";
const systemdLabel = "pullrig.systemd";

/** Makes images and their parents, each at most once. */
export class ImageBuilder {
  private readonly images = new Map<string, Promise<LabImage>>();
  private imagesLeft = 0;

  constructor(
    private readonly docker: Docker,
    private readonly onProgress: OnProgress = () => {},
    private readonly order = new BuildOrder(Infinity),
    private readonly onImagesLeft: (count: number) => void = () => {},
  ) {}

  ensure(plan: ImagePlan): Promise<LabImage> {
    const image = this.images.get(plan.tag) ?? this.findOrBuild(plan).finally(() => this.order.settle(plan.tag));
    this.images.set(plan.tag, image);
    return image;
  }

  private async findOrBuild(plan: ImagePlan): Promise<LabImage> {
    const present = await this.find(plan.tag);
    if (present) return present;
    this.onImagesLeft(++this.imagesLeft);
    try {
      if (typeof plan.parent === "object") await this.ensure(plan.parent);
      const endTurn = await this.order.turnOf(plan.tag);
      return await this.buildUnderLock(plan).finally(endTurn);
    } finally {
      this.onImagesLeft(--this.imagesLeft);
    }
  }

  private async buildUnderLock(plan: ImagePlan): Promise<LabImage> {
    const log = new BuildLog(plan.name, this.onProgress);
    let unlock: (() => Promise<void>) | undefined;
    try {
      unlock = await lockImage(plan.tag, log);
      const image = (await this.find(plan.tag)) ?? (await this.build(plan, log));
      log.stage("ready");
      return image;
    } catch (error) {
      const mistake = error instanceof BuildFailure && plan.usersMistake?.(log.text);
      if (mistake) throw new UsageError(mistake);
      throw error instanceof RigError || error instanceof UsageError ? error : log.failure(messageOf(error));
    } finally {
      log.close();
      await unlock?.();
    }
  }

  async find(tag: string): Promise<LabImage | undefined> {
    try {
      const { Labels } = (await this.docker.getImage(tag).inspect()).Config;
      const containerd = Labels?.[containerdLabel];
      return containerd ? { tag, containerd, systemd: Labels[systemdLabel] } : { tag };
    } catch (error) {
      if ((error as { statusCode?: number }).statusCode === 404) return undefined;
      throw new RigError(`The engine could not look up ${tag}: ${messageOf(error)}. Run "pullrig doctor".`);
    }
  }

  private async build(plan: ImagePlan, log: BuildLog): Promise<LabImage> {
    const { tag, parent, context } = plan;
    if (!parent) {
      await bootstrapBase(this.docker, plan, log);
      return { tag };
    }

    const isNode = plan.containerd ?? plan.custom;
    const programs = await plan.fetchPrograms?.(this.onProgress);
    const id = await withPackageSource(log, async (source) => {
      const network = await networkArguments(this.docker, source);
      const buildargs = { BASE: referenceOf(parent), SUITE: plan.suite, ...plan.buildArguments, ...network };
      // A node gets its tag only once its versions are known to be right.
      return buildDockerfile(this.docker, context, { buildargs, ...(!isNode && { t: tag }) }, log, programs);
    });
    if (!isNode) return { tag };

    const node = plan.containerd
      ? await this.holdToVersion(id, plan.containerd, log)
      : await this.tryCustom(id, plan.name);
    const { containerd, systemd } = node.versions;
    const labels = `${imageLabel}=${plan.custom ? "given" : "node"} ${containerdLabel}=${containerd} ${systemdLabel}=${systemd}`;
    const dockerfile = Buffer.from(`FROM ${node.id}\nLABEL ${labels}\n`);
    await buildDockerfile(this.docker, new Map([["Dockerfile", dockerfile]]), { t: tag }, log);
    return { tag, containerd, systemd };
  }

  /** Puts upstream's release on a node whose suite has moved to another minor version, or has dropped containerd. */
  private async holdToVersion(
    id: string,
    { label, suite, release }: BuiltInVersion,
    log: BuildLog,
  ): Promise<UntaggedNode> {
    const versions = readVersions(await askVersions(this.docker, id), label);
    if (versions) return { id, versions };

    log.changeCourse(`Debian ${suite} no longer has containerd ${label}; taking upstream's v${release}`);
    try {
      const { fetchRelease } = await import("./custom-containerd/release.js");
      const { Architecture } = await this.docker.getImage(id).inspect();
      const binaries = await readBinaries(await fetchRelease(release, Architecture, this.onProgress), Architecture);
      const upstream = await buildDockerfile(this.docker, binariesContext(binaries), { buildargs: { BASE: id } }, log);
      const node = await this.tryCustom(upstream, `containerd v${release}`);
      if (node.versions.containerd.startsWith(`${label}.`)) return node;
      throw new Error(`That release holds containerd ${node.versions.containerd}. Check PULLRIG_RELEASES_URL.`);
    } catch (error) {
      // The user did not name this release, so its faults are the rig's.
      throw error instanceof BuildFailure ? error : new RigError(log.explain(messageOf(error)));
    }
  }

  private async tryCustom(id: string, name: string): Promise<UntaggedNode> {
    try {
      return { id, versions: readTrial(await askVersions(this.docker, id, trialScript), name) };
    } catch (error) {
      await refusal(this.docker.getImage(id).remove(), [404, 409]);
      throw error;
    }
  }
}

/** The lock only saves work: two builds of one tag both succeed. So losing it is no error. */
async function lockImage(tag: string, log: BuildLog): Promise<() => Promise<void>> {
  await mkdir(cachePath("locks"), { recursive: true });
  const path = cachePath("locks", tag.replace(/[/:]/g, "-"));
  const options = { realpath: false, stale: 20_000, onCompromised: (): void => {} };
  const { lock } = await import("proper-lockfile");
  const release = await lock(path, options).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ELOCKED") throw error;
    log.stage("waiting for another pullrig that is building it");
    return lock(path, { ...options, retries: { retries: 7200, factor: 1, minTimeout: 500 } });
  });
  return () => release().catch(() => {});
}
