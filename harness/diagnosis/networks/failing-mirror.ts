import { namedMirrors } from "../mirrors.js";
import { withRegistryState, type Network, type Setup } from "../setup.js";
import { hostOf, parseReference } from "../../formats/image-reference.js";
import { closedFirewall } from "./closed-firewall.js";
import type { NetworkKind } from "./network.js";

/** Undefined if the files name no mirror. */
export function withEmptyMirrors(setup: Setup, network: Network): Network | undefined {
  const { registry } = parseReference(setup.image);
  const mirrors = [...namedMirrors(setup).keys()].filter((name) => hostOf(name) !== hostOf(registry));
  if (mirrors.length === 0) return undefined;
  const withImage = withRegistryState(network, registry, { lacksImage: false });
  return mirrors.reduce((so, mirror) => withRegistryState(so, mirror, { lacksImage: true }), withImage);
}

/** A runtime passes over a mirror that fails, and reports only its last try, at the registry itself. */
export const failingMirror: NetworkKind = (evidence) => {
  const { failed, setup, hasProxy } = evidence;
  if (failed.role !== "registry") return [];
  const doubt =
    "The lab's mirror lacks the image. The same error comes from a mirror that is down, is not trusted or requires credentials, and from a daemon that was not restarted after the mirror was added.";
  return closedFirewall(evidence).flatMap((closed) => {
    const network = withEmptyMirrors(setup, closed.network);
    if (!network) return [];
    const words = `${closed.words}, and a mirror that does not serve the image`;
    // A proxy mends the pull, whatever is wrong with the mirror.
    return { ...closed, words, network, lastResort: true, doubt: hasProxy ? closed.doubt : doubt };
  });
};
