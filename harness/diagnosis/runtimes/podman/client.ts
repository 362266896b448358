// How the customer ran podman.
import type { LoggedFailure } from "../../read/log/index.js";
import type { RuntimeModel } from "../model.js";
import type { Setup } from "../../setup.js";
import { podmanService } from "./places.js";
import { flagsInUnit } from "./units.js";

/** Only a short name that failed as one is pulled as one: any other log names the registry that it led to. */
export function shortNameIn(image: string, logged?: LoggedFailure): Pick<Setup, "shortName"> {
  return logged?.kind === "short-name" ? { shortName: image } : {};
}

export const assumeClient: RuntimeModel["assumeClient"] = (files, image, stated, logged, { unit } = podmanService) => {
  const short = shortNameIn(image, logged);
  if (stated.client) return { client: "podman", ...short, assumptions: [] };
  if (unit !== podmanService.unit || logged?.unit === unit) {
    const assumption = `podman pulls as root within ${unit}, with that unit's variables.`;
    return { client: "unit", ...short, clientArgs: flagsInUnit(unit, files), assumptions: [assumption] };
  }
  const shell = logged?.typed?.shell;
  if (shell?.startsWith("sudo"))
    return {
      client: "podman",
      ...short,
      clientShell: shell,
      assumptions: [`podman was run with ${shell}, as in the log.`],
    };
  const assumption = "podman pull was run in a login shell. If it was run by sudo, give --shell sudo.";
  return { client: "podman", ...short, clientShell: "login", assumptions: [assumption] };
};
