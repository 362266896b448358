import { hostOf } from "../../formats/image-reference.js";
import { withRegistryState } from "../setup.js";
import type { CauseCheck } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";

/** With no proxy, the mirror is the node's only way to the image. */
export const mirrorFailed: CauseCheck = ({ setup, wentDirect, traffic, image }) => {
  const { network } = setup;
  if (!wentDirect || network.proxy.basis !== "placeholder") return undefined;
  const wasAsked = (name: string): boolean =>
    traffic.some(({ seenBy, host }) => seenBy === "registry" && host === hostOf(name));
  const [mirror] =
    Object.entries(network.registries ?? {}).find(([name, { lacksImage }]) => lacksImage && wasAsked(name)) ?? [];
  if (!mirror) return undefined;
  return blame(
    "mirror-failed",
    undefined,
    `The mirror ${mirror} is asked first, and does not serve the image. ${setup.runtime.name} then tries ${wentDirect.host}, which the node cannot reach, and reports only that.`,
    { ...setup, network: withRegistryState(network, mirror, { lacksImage: false }) },
    "To see the mirror's own error, read the journal, or pull from it by name.",
  );
};
