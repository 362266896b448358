import type { CauseCheck } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";
import { namedMirrors } from "../mirrors.js";

export const airGap: CauseCheck = (analysis) => {
  const { setup, wentDirect, image, runtime } = analysis;
  if (!setup.network.airGap || !wentDirect) return undefined;
  const [inside] = setup.network.internal;
  const why = `The node cannot reach ${wentDirect.host} from behind the air gap`;
  if (!inside)
    return blame(
      "air-gap",
      undefined,
      `${why}. Copy the image to an internal registry, and name that with --internal.`,
    );
  const remedy = runtime.remedies.useMirror(analysis, `https://${inside}`);
  const copy = `Copy ${image.repository} to ${inside} under the same path, if it is not there yet.`;
  const gap = namedMirrors(setup).has(inside)
    ? `Its files name the mirror ${inside}, but this pull from ${image.registry} does not use it.`
    : `Nothing sends its pulls of ${image.registry} to ${inside}.`;
  return {
    ...blame("no-mirror", undefined, `${why}. ${gap}`),
    remedy: remedy && { ...remedy, caveats: [...(remedy.caveats ?? []), copy] },
  };
};
