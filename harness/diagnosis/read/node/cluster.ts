// Whether the node is one of Kubernetes', and what its files say of the cluster.
import type { LoggedFailure } from "../log/index.js";
import { unitFolders } from "../../../formats/systemd/load-order.js";
import { mask } from "../../../formats/secrets/place.js";
import { readYaml } from "../../../formats/yaml.js";
import { runtimeOf } from "../../runtimes/index.js";
import { factsOf, settingsIn } from "../../cluster/facts.js";
import { clusterPlaces, kubeletUnit } from "../../cluster/places.js";
import type { Customer } from "../../customer.js";
import { under } from "../../places.js";
import { yamlSettings } from "../../file-settings.js";
import { hasKey, type Form } from "../forms/form.js";
import type { Intake } from "../intake.js";
import { placeIn } from "./places.js";
import { textLines } from "../../../formats/text.js";

const ownLine =
  /^(apiVersion: *["']?(kubelet\.config|kubeadm)\.k8s\.io\/|KUBELET_KUBEADM_ARGS=|- kube-(apiserver|controller-manager)$|server: *["']?https:\/\/\S+:(6443|9345)\b)/;
const kubeletsWords = /\bFailed to pull image "|pod sandbox|sandbox image|ImagePull|\bkube(let|adm)\b/;

/** One of Kubernetes' own files, sent without its path. */
export const clusterFile: Form = {
  recognises: (file) =>
    placeIn(file.path)?.place.role === "cluster" ||
    file.lines.some((line) => ownLine.test(line)) ||
    hasKey(file, "current-context|cluster-cidr|service-cidr|system-default-registry|tls-san"),

  read: ({ content, label }, intake) => void intake.clusterFiles.push({ content, source: label }),
};

export async function readCluster(intake: Intake): Promise<void> {
  const { roots, clusterFiles, customer, limits } = intake;
  for (const root of roots) {
    for (const [path, file] of await root.read(clusterPlaces.flatMap(({ pattern }) => root.glob(pattern)))) {
      root.account(path);
      clusterFiles.push(file);
    }
  }
  if (clusterFiles.length === 0) return;
  const read = clusterFiles.filter(({ content }) => content.length <= limits.yamlBytes);
  for (const { source } of read) intake.note("used", `The cluster's addresses and images, from ${source}`);
  const settings = read.flatMap(({ content, source }) =>
    readYaml(source, textLines(content))
      // Each of Kubernetes' own files has an apiVersion, unless `collect` has cut it down to a few lines.
      .documents.filter((document) => !document.entries().some(([key]) => key === "apiVersion"))
      .flatMap((document) => yamlSettings(source, document)),
  );
  // These files hold the cluster's token, so a value is kept only where it decides whether its setting matters.
  const judged = runtimeOf(customer).sanitizer.harmlessInClusterConfig?.judgedByValue ?? [];
  customer.clusterSettings = settings.map((setting) =>
    judged.includes(setting.path.join(".")) ? setting : { ...setting, values: [mask] },
  );
  customer.cluster = factsOf(read.flatMap(({ content }) => settingsIn(textLines(content))));
}

/** A node with none of Kubernetes' own files is still one if it has a kubelet's unit, or a kubelet speaks in its log. */
export function isKubernetesNode({ roots, customer }: Intake, logged?: LoggedFailure): boolean {
  const kubeletFiles = under(unitFolders, kubeletUnit, `${kubeletUnit}.d/*`);
  const hasKubeletFile = ({ files }: Customer): boolean =>
    files.some(({ path, role }) => role !== "stray" && /\/kubelet\b/.test(path));
  return (
    runtimeOf(customer).kubernetes?.runsOnlyPods ||
    hasKubeletFile(customer) ||
    roots.some((root) => kubeletFiles.some((pattern) => root.glob(pattern).length > 0)) ||
    logged?.notAPull === "cluster" ||
    logged?.unit === kubeletUnit ||
    kubeletsWords.test(logged?.message ?? "")
  );
}
