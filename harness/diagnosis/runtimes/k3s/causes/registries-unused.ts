// registries.yaml is right, and what pulls does not follow it.
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { isCommand } from "../../containerd/hosts.js";
import { readHostsFrom } from "../../containerd/remedies.js";
import { ContainerdView } from "../../own-containerd/view.js";
import { fixedTemplate, hostsFolder } from "../layout.js";
import { registriesFile } from "../registries-edits.js";
import { bearsOnFailure } from "./bearing.js";

/** Whether the file has something for this failure, were it followed. */
function wouldHelp(analysis: PullAnalysis): boolean {
  const { setup } = analysis;
  const files = setup.files.filter((file) => file !== registriesFile(setup));
  return bearsOnFailure({ ...analysis, setup: { ...setup, files, client: "cri" } }, setup);
}

export const ctrIgnoresRegistries: CauseCheck = (analysis) => {
  const { setup } = analysis;
  const { client, clientArgs } = setup;
  const isToldOfHosts = clientArgs.some((flag) => flag.includes(hostsFolder(setup.runtime.name)));
  if (!isCommand(setup) || isToldOfHosts || !wouldHelp(analysis)) return undefined;
  const explanation = `registries.yaml applies only to pulls through CRI, such as the kubelet's. ${client} does not read it.`;
  return blame("ctr-ignores-registries", undefined, explanation, { ...setup, client: "cri", clientArgs: [] });
};

export const templateDropsRegistries: CauseCheck = (analysis) => {
  const { setup } = analysis;
  const source = fixedTemplate(setup);
  if (!source || setup.client !== "cri" || /config_path|\.mirrors/.test(source.template.content.toString()))
    return undefined;
  if (!wouldHelp(analysis)) return undefined;
  const explanation = `This template replaces the whole of containerd's config, and has no config_path, so registries.yaml has no effect.`;
  return {
    ...blame("template-drops-registries", { file: source.template }, explanation),
    remedy: new ContainerdView(analysis, source).remedy((seen) =>
      readHostsFrom(seen.setup, hostsFolder(setup.runtime.name)),
    ),
  };
};
