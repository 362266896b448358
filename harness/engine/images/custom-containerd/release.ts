import type { OnProgress } from "../build-log.js";
import { cachedReleaseFile, fetchReleaseFile, type ReleaseFile } from "../download.js";

function tarballOf(version: string, architecture: string): ReleaseFile {
  const name = `containerd-${version}-linux-${architecture}.tar.gz`;
  return {
    release: `containerd v${version}`,
    variable: "PULLRIG_RELEASES_URL",
    path: `v${version}/${name}`,
    cachedAs: name,
    checksumSuffix: ".sha256sum",
    otherWay: "give a tarball on disk as LABEL=PATH",
  };
}

/** The path of an upstream release's tarball, which matches its published checksum. `version` has no "v". */
export function fetchRelease(version: string, architecture: string, onProgress?: OnProgress): Promise<string> {
  return fetchReleaseFile(tarballOf(version, architecture), onProgress);
}

/** Like `fetchRelease`, but it gives undefined where that would download. */
export function cachedRelease(version: string, architecture: string): Promise<string | undefined> {
  return cachedReleaseFile(tarballOf(version, architecture));
}
