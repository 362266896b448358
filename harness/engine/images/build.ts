import { mkdir } from "node:fs/promises";
import type Docker from "dockerode";
import { lock } from "proper-lockfile";
import { messageOf, RigError, UsageError } from "../../errors.js";
import { cachePath } from "../../paths.js";
import { refusal } from "../sweep.js";
import { bootstrapBase } from "./bootstrap.js";
import { BuildLog, type OnProgress } from "./build-log.js";
import { buildDockerfile } from "./dockerfile.js";
import { readTrial, trialScript } from "./given/trial.js";
import { askVersions, checkVersions, type NodeVersions } from "./node-versions.js";
import { referenceOf, type ImagePlan } from "./recipes.js";
import { mirrorSetting, proxyVariables } from "./settings.js";

export interface LabImage {
  tag: string;
  /** What a node's binaries reported when it was built, such as "1.7.24" and "257". */
  containerd?: string;
  systemd?: string;
}

const containerdLabel = "pullrig.containerd";
const systemdLabel = "pullrig.systemd";

/** Makes images and their parents, each at most once. */
export class ImageBuilder {
  private readonly images = new Map<string, Promise<LabImage>>();

  constructor(
    private readonly docker: Docker,
    private readonly onProgress: OnProgress = () => {},
  ) {}

  ensure(plan: ImagePlan): Promise<LabImage> {
    const image = this.images.get(plan.tag) ?? this.findOrBuild(plan);
    this.images.set(plan.tag, image);
    return image;
  }

  private async findOrBuild(plan: ImagePlan): Promise<LabImage> {
    const present = await this.find(plan.tag);
    if (present) return present;
    if (typeof plan.parent === "object") await this.ensure(plan.parent);

    const log = new BuildLog(plan.name, this.onProgress);
    let unlock: (() => Promise<void>) | undefined;
    try {
      unlock = await lockImage(plan.tag, log);
      const image = (await this.find(plan.tag)) ?? (await this.build(plan, log));
      log.stage("ready");
      return image;
    } catch (error) {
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

    // images/install-packages says why the mirror travels as FTP_PROXY.
    const network = { ...proxyVariables(), FTP_PROXY: mirrorSetting() ?? "" };
    const buildargs = { BASE: referenceOf(parent), SUITE: plan.suite, ...plan.buildArguments, ...network };
    if (!plan.containerd && !plan.given) {
      await buildDockerfile(this.docker, context, { buildargs, t: tag }, log);
      return { tag };
    }

    // A node gets its tag only once its versions are known to be right.
    const id = await buildDockerfile(this.docker, context, { buildargs }, log);
    const versions = plan.given
      ? await this.tryGiven(id, plan)
      : checkVersions(await askVersions(this.docker, id), plan);
    const labels = `LABEL ${containerdLabel}=${versions.containerd} ${systemdLabel}=${versions.systemd}`;
    await buildDockerfile(
      this.docker,
      new Map([["Dockerfile", Buffer.from(`FROM ${id}\n${labels}\n`)]]),
      { t: tag },
      log,
    );
    return { tag, ...versions };
  }

  private async tryGiven(id: string, { name }: ImagePlan): Promise<NodeVersions> {
    try {
      return readTrial(await askVersions(this.docker, id, trialScript), name);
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
  const release = await lock(path, options).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ELOCKED") throw error;
    log.stage("waiting for another pullrig that is building it");
    return lock(path, { ...options, retries: { retries: 7200, factor: 1, minTimeout: 500 } });
  });
  return () => release().catch(() => {});
}
