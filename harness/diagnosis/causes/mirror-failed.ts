// A mirror that the files name, and that is gone or lacks the image.
import { hostOf } from "../../formats/image-reference.js";
import { replaceFile } from "../edit/files.js";
import { mirrorLines, withoutMirror } from "../edit/mirrors.js";
import { deadMirrors } from "../analysis/traffic.js";
import { withRegistryState } from "../setup.js";
import type { CauseCheck, PullAnalysis } from "../analysis/analysis.js";
import { blame, type FileLine } from "../analysis/blame.js";

/** One mirror may be named for several registries, each in its own folder. */
function placeOf({ setup, image }: PullAnalysis, mirror: string): FileLine | undefined {
  const places = mirrorLines(setup.files, mirror);
  return places.find(({ file }) => file.path.includes(`/${image.registry}/`)) ?? places[0];
}

/** Whether the network has a way to the image's own registry. */
function canDoWithout({ setup: { network }, image }: PullAnalysis): boolean {
  const { proxy, airGap, allow, egress, registries } = network;
  const hasProxy = proxy.basis !== "placeholder" && !airGap && (!allow || allow.includes(image.host));
  return hasProxy || egress === "open" || Boolean(registries?.[image.registry]?.internal);
}

/** Where the registry itself is out of reach, the mirror is the node's only way to the image. */
export const mirrorFailed: CauseCheck = (analysis) => {
  const { setup, wentDirect, traffic, image } = analysis;
  const { network } = setup;
  const isRefused = traffic.some(({ seenBy, host, blocked }) => seenBy === "proxy" && blocked && host === image.host);
  const stoppedAt = wentDirect?.host ?? (isRefused ? image.host : undefined);
  if (!stoppedAt || (network.proxy.basis !== "placeholder" && canDoWithout(analysis))) return undefined;
  const wasAsked = (name: string): boolean =>
    traffic.some(({ seenBy, host }) => seenBy === "registry" && host === hostOf(name));
  const [mirror] =
    Object.entries(network.registries ?? {}).find(([name, { lacksImage }]) => lacksImage && wasAsked(name)) ?? [];
  if (!mirror) return undefined;
  return blame(
    "mirror-failed",
    placeOf(analysis, mirror),
    `The mirror ${mirror} is asked first, and does not serve the image. If its address has a path, the project in that path may be the wrong one. ${setup.runtime.name} then tries ${stoppedAt}, which the node cannot reach.`,
    { ...setup, network: withRegistryState(network, mirror, { lacksImage: false }) },
    `Or else correct the mirror's path. To see the mirror's own error, read the journal, or pull from it by name.`,
  );
};

/** A dead mirror's error hides the error of any host that is tried after it. */
export const mirrorDown: CauseCheck = (analysis) => {
  const { setup, evidence, image } = analysis;
  const mirror = deadMirrors(setup).find((name) => evidence.pull?.message.includes(`//${name}/`));
  const place = mirror && placeOf(analysis, mirror);
  if (!place || !canDoWithout(analysis)) return undefined;
  const explanation = `The node cannot reach the mirror ${mirror}. If it is retired, remove it, so that pulls go to ${image.registry} itself. If it is only down, ask its owner to bring it back.`;
  return blame("mirror-down", place, explanation, replaceFile(setup, place.file, withoutMirror(place.file, mirror)));
};
