import { utf16Encoding } from "../../../../formats/text.js";
import { pairAt, scalarsOf } from "../../../../formats/toml.js";
import type { CauseCheck } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { replaceFile } from "../../../edit/files.js";
import { removeToml } from "../../../edit/toml.js";
import { criPlugins } from "../config.js";

export const criDisabled: CauseCheck = ({ setup, failure, evidence: { restart } }) => {
  const refused = restart.message.includes("invalid disabled plugin");
  if (failure !== "cri-unavailable" && !refused) return undefined;
  for (const file of setup.files) {
    if (file.role !== "containerd-config" || utf16Encoding(file.content)) continue;
    const disabled = pairAt(file, ["disabled_plugins"]);
    const entry = disabled && scalarsOf(disabled.value).find(({ text }) => criPlugins.includes(text));
    if (!entry) continue;
    const explanation = refused
      ? 'disabled_plugins names "cri" as config version 1 did, which containerd refuses in a later version.'
      : "disabled_plugins turns off the CRI plugin, through which the kubelet pulls.";
    const mended = removeToml(file, entry);
    return blame("cri-disabled", { file, line: entry.line }, explanation, mended && replaceFile(setup, file, mended));
  }
  return undefined;
};
