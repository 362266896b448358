import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { messageOf, RigError } from "../../../support/errors.js";
import { cachePath } from "../../../support/paths.js";
import { maskCredentials, type OnProgress } from "../build-log.js";
import { fetchReleaseFile } from "../download.js";

export const programNames = [
  "kubelet",
  "kubeadm",
  "kubectl",
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
];

const condaPackages = ["kubernetes-node", "kubernetes-client", "kubernetes-server"];
const condaPlatforms: Record<string, string> = { amd64: "linux-64", arm64: "linux-aarch64" };
const condaSeconds = 1800;

// Several images want the same programs at once. The later ones then find them cached.
const oneAtATime = pLimit(1);

function hasMicromamba(): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, "micromamba")));
}

async function fromCondaForge(version: string, platform: string, onProgress?: OnProgress): Promise<string[]> {
  const folder = cachePath("conda-forge", `kubernetes-${version}-${platform}`);
  const paths = programNames.map((name) => join(folder, name));
  if (paths.every((path) => existsSync(path))) return paths;

  onProgress?.(`Kubernetes v${version}: downloading from conda-forge`);
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(`${folder}.partial-`);
  try {
    const prefix = join(scratch, "prefix");
    const source = ["--override-channels", "--channel", "conda-forge", "--platform", platform];
    const wanted = condaPackages.map((name) => `${name}==${version}`);
    const args = ["create", "--yes", "--quiet", "--no-deps", "--prefix", prefix, ...source, ...wanted];
    await promisify(execFile)("micromamba", args, { timeout: condaSeconds * 1000 });
    for (const name of programNames) await rename(join(prefix, "bin", name), join(folder, name));
    return paths;
  } catch (error) {
    throw new RigError(
      `micromamba could not get Kubernetes ${version} from conda-forge. Try again, or set PULLRIG_KUBERNETES_URL to ` +
        `https://dl.k8s.io/release or a mirror of it.\n${maskCredentials(messageOf(error)).trim()}`,
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function fromUpstream(version: string, architecture: string, onProgress?: OnProgress): Promise<string[]> {
  const paths: string[] = [];
  for (const name of programNames) {
    const file = {
      release: `Kubernetes v${version}`,
      variable: "PULLRIG_KUBERNETES_URL",
      path: `v${version}/bin/linux/${architecture}/${name}`,
      cachedAs: join(`kubernetes-${version}-linux-${architecture}`, name),
      checksumSuffix: ".sha256",
      otherWay: 'load a file from "pullrig images save --with kubernetes"',
    } as const;
    paths.push(await fetchReleaseFile(file, onProgress));
  }
  return paths;
}

/** The programs' paths in the cache. An address that the user has set comes before conda-forge. */
export function fetchKubernetes(version: string, architecture: string, onProgress?: OnProgress): Promise<string[]> {
  const platform = condaPlatforms[architecture];
  return oneAtATime(() =>
    platform && !process.env.PULLRIG_KUBERNETES_URL?.trim() && hasMicromamba()
      ? fromCondaForge(version, platform, onProgress)
      : fromUpstream(version, architecture, onProgress),
  );
}
