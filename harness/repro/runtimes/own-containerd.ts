// k3s, RKE2 and MicroK8s each start a containerd of their own, for which the lab's stands in.
import { parseReference } from "../../formats/image-reference.js";
import type { Setup } from "../../diagnosis/setup.js";
import { shellWords } from "../../support/shell-words.js";
import { labFolder, startFiles } from "../../diagnosis/runtimes/own-containerd/start.js";
import { endpointsFor } from "../../diagnosis/runtimes/k3s/endpoints.js";
import { hostsFolder, fixedTemplate, templateOf } from "../../diagnosis/runtimes/k3s/layout.js";
import { type Action, writeAction } from "../actions.js";
import type { RuntimeInLab } from "./runtime-in-lab.js";
import { preamble } from "../../diagnosis/runtimes/k3s/start-script.js";
import { ownFile } from "../../diagnosis/own-files.js";
import { containerdInLab } from "./containerd.js";
import { textLines } from "../../formats/text.js";

/** The unit can be empty, since our drop-in file has all its settings. */
const earlierUnit: RuntimeInLab["earlierUnit"] = ({ files }) =>
  files.filter(({ role }) => role === "unit").map(({ path }) => ownFile(path, "unit", ["[Service]"]));

/** RKE2 fetches its runtime image before it has a containerd. ctr does so here, with the unit's own variables. */
function ownPullActions(setup: Setup): Action[] {
  const environmentIn = `${labFolder}/environment`;
  const { username, password = "" } = endpointsFor(setup, parseReference(setup.image).registry)[0]?.auth ?? {};
  const flags = [
    "--hosts-dir",
    hostsFolder(setup.runtime.name),
    ...(username ? ["--user", `${username}:${password}`] : []),
  ];
  const script = [
    `env -0 >${environmentIn}`,
    ...preamble(setup),
    "# From 2.0 ctr leaves the pull to the daemon, unless it is told not to.",
    "itself=$(ctr images pull --help | grep -q -e --local && echo --local)",
    `exec ctr images pull $itself ${shellWords([...flags, setup.image])} >/dev/null`,
  ];
  return [
    ...startFiles(setup.runtime.unit, script, { once: true }).map(writeAction),
    { do: "pull-in-unit", environmentIn },
  ];
}

function standIn(setup: Setup): string {
  const { runtime, client, files } = setup;
  const hasLine = (pattern: RegExp): boolean =>
    files.some((file) => file.role === "registries-yaml" && textLines(file.content).some((line) => pattern.test(line)));
  return [
    client === "unit"
      ? `Real ctr, run by ${runtime.unit}, stood in for ${runtime.name}'s own pull.`
      : `Real containerd, started by ${runtime.unit}, stood in for the one in ${runtime.name}.`,
    `pullrig applied ${runtime.name}'s rules for variables and registries.yaml.`,
    ...(hasLine(/^\s*rewrite:|^\s*-.*\/v2\/\w/)
      ? ["The mirror is assumed to have the image where its path and rewrites lead."]
      : []),
    ...(hasLine(/^\s*ca_file:/) ? ["Each ca_file is assumed to exist."] : []),
    ...(templateOf(setup) && !fixedTemplate(setup)
      ? ["The config template is assumed to treat registries as the default template does."]
      : []),
  ].join(" ");
}

export const rancherInLab: RuntimeInLab = {
  standIn,
  earlierUnit,
  pullsByPlainHttp: containerdInLab.pullsByPlainHttp,
  pullActions: (setup, written) =>
    setup.client === "unit" ? ownPullActions(setup) : containerdInLab.pullActions(setup, written),
};

export const microk8sInLab: RuntimeInLab = {
  ...containerdInLab,
  standIn: () =>
    "Real containerd stood in for the one in MicroK8s, under its unit's name, with its template and hosts files. containerd-env was read as a shell reads it, and not run.",
  earlierUnit,
};
