// A mirror that is named in a file of containerd's which the distribution's own does not read.
import { parseAddress } from "../../../formats/registry-address.js";
import type { NodeFile } from "../../customer.js";
import type { PullAnalysis } from "../../analysis/analysis.js";
import { blame } from "../../analysis/blame.js";
import type { Diagnosis } from "../../findings.js";
import { registrySettings, type Mirror } from "../containerd/config.js";
import { configPath } from "../../../runtimes/containerd/paths.js";

/** The mirrors of every config and hosts file, whether it is read or not. */
export function writtenMirrors(files: readonly NodeFile[]): Mirror[] {
  return files.flatMap((file) =>
    registrySettings([file.role === "containerd-config" ? { ...file, path: configPath } : file]).mirrors.map(
      (mirror) => ({ ...mirror, file: file.path }),
    ),
  );
}

/** `whyUnread` says it in a sentence, and nothing for a file that is read. */
export function unreadConfig(
  analysis: PullAnalysis,
  whyUnread: (path: string) => string | undefined,
): Diagnosis | undefined {
  const { setup, image, traffic, failure, runtime } = analysis;
  const wouldMatter = ({ url, registry }: Mirror): boolean => {
    const endpoint = parseAddress(url);
    if (!endpoint || ![image.registry, "*", "_default"].includes(registry)) return false;
    if (failure === "registry-not-tls" && endpoint.protocol === "http:") return true;
    return traffic.length > 0 && !traffic.some(({ host }) => host === endpoint.hostname);
  };
  const mirror = writtenMirrors(setup.files.filter(({ path }) => whyUnread(path))).find(wouldMatter);
  const file = setup.files.find(({ path }) => path === mirror?.file);
  if (!mirror || !file) return undefined;
  return {
    ...blame("config-not-read", { file, line: mirror.line }, whyUnread(file.path)!),
    remedy: runtime.remedies.useMirror(analysis, mirror.url),
  };
}

export function whyPackagedIsUnread(name: string, path: string): string | undefined {
  if (!/^\/etc\/(containerd|docker)\//.test(path)) return undefined;
  return `${name} starts a containerd of its own, which does not read this file.`;
}
