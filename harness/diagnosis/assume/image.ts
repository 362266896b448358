import { UsageError } from "../../support/errors.js";
import { type LoggedFailure } from "../read/log/index.js";
import type { Setup } from "../setup.js";

const anyRepository = "any/image:1";

export const whichImage = "Which image fails? Give it, as in --image quay.io/acme/app:1.";

/** The image to pull. Where the evidence names none, one is made up: a refused config fails on any. */
export function assumeImage(
  given?: string,
  logged?: LoggedFailure,
  hasLog = false,
): Pick<Setup, "image" | "imageIsMadeUp"> {
  const image = given ?? logged?.image;
  if (image) return { image };
  if (hasLog && !logged) return { image: `docker.io/${anyRepository}`, imageIsMadeUp: "but-for-registry" };
  if (!logged || logged.notAPull || logged.kind === "config-invalid")
    return { image: `registry.example/${anyRepository}`, imageIsMadeUp: "wholly" };
  const { target, mirrorOf } = logged;
  const isDockerHub = target?.host.endsWith(".docker.io");
  if (!target || !(isDockerHub || logged.url?.match(/\/v[12]\//)))
    throw new UsageError(`The log names no image. ${whichImage}`);
  const registry = mirrorOf ?? (isDockerHub ? "docker.io" : new URL(logged.url!).host);
  return { image: `${registry}/${anyRepository}`, imageIsMadeUp: "but-for-registry" };
}
