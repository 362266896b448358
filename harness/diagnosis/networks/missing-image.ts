import { runtimeOf } from "../runtimes/index.js";
import { namedMirrors } from "../mirrors.js";
import { withAnsweringHost, type NetworkKind } from "./network.js";

export const missingImage: NetworkKind = (evidence) => {
  if (evidence.kind !== "not-found") return [];
  const { setup } = evidence;
  const hasMirror = runtimeOf(setup).labRuntime === "containerd" && namedMirrors(setup).size > 0;
  return [
    {
      words: "a registry that lacks the image",
      network: withAnsweringHost(evidence, { lacksImage: true }),
      lastResort: true,
      doubt: hasMirror
        ? 'containerd 2.1 reports a mirror\'s "not found" even if it then cannot reach the registry itself, which may have the image.'
        : undefined,
    },
  ];
};
