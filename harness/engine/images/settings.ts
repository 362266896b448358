import { UsageError } from "../../support/errors.js";

export type BaseSetting = { kind: "bootstrap" } | { kind: "image"; template: string };

export type ReleasesVariable = keyof typeof upstreamReleases;

const officialImage = "debian:{suite}-slim";
const upstreamReleases = {
  PULLRIG_RELEASES_URL: "https://github.com/containerd/containerd/releases/download",
  PULLRIG_KUBERNETES_URL: "https://dl.k8s.io/release",
};
const imageReference = /^[a-z0-9][\w.:/-]*$/i;

/** What the images are built on: PULLRIG_BASE, or the default for that kind of engine. */
export function baseSetting(engineKind: "user" | "private", env = process.env): BaseSetting {
  const value = env.PULLRIG_BASE?.trim() || (engineKind === "private" ? "bootstrap" : officialImage);
  if (value === "bootstrap") return { kind: "bootstrap" };
  if (!value.includes("{suite}") || !imageReference.test(value.replaceAll("{suite}", "suite"))) {
    throw new UsageError(
      `PULLRIG_BASE must be "bootstrap", or an image reference with {suite} where the Debian suite goes, such as ${officialImage}.`,
    );
  }
  return { kind: "image", template: value };
}

export function baseIsChosen(env = process.env): boolean {
  return Boolean(env.PULLRIG_BASE?.trim());
}

/** Where upstream's releases are, with no slash at the end. It may hold a password. */
export function releasesSetting(variable: ReleasesVariable, env = process.env): string {
  const value = env[variable]?.trim() || upstreamReleases[variable];
  if (!isPlainUrl(value)) {
    throw new UsageError(`${variable} must be one http:// or https:// URL, such as ${upstreamReleases[variable]}.`);
  }
  return value.replace(/\/+$/, "");
}

function isPlainUrl(value: string): boolean {
  return /^https?:\/\/[^\s#?"]+$/.test(value) && URL.canParse(value);
}

/** The Debian mirror from PULLRIG_MIRROR, if there is one. It may hold a password, so errors do not quote it. */
export function mirrorSetting(env = process.env): string | undefined {
  const value = env.PULLRIG_MIRROR?.trim();
  if (!value) return undefined;
  if (!isPlainUrl(value)) {
    throw new UsageError(
      "PULLRIG_MIRROR must be one http:// or https:// URL of a Debian archive, such as http://archive.debian.org/debian.",
    );
  }
  return value;
}

/** The host's proxy variables, in lower case, which is the only case that apt reads. Lower case wins. */
export function hostProxyVariables(env = process.env): Record<string, string> {
  return Object.fromEntries(
    ["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => {
      const value = env[name] || env[name.toUpperCase()];
      if (!value) return [];
      // curl takes a proxy with no scheme, and so people write one. apt does not.
      return [[name, name === "no_proxy" || value.includes("://") ? value : `http://${value}`]];
    }),
  );
}
