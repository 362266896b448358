import { criPlugins } from "../config.js";
import { blame } from "../../../repro/diagnose/blame.js";
import { tomlLines } from "../config-edits.js";
import { editLine, replaceFile } from "../../../repro/diagnose/edit/files.js";
import type { CauseCheck } from "../../../repro/diagnose/analysis.js";

const entry = new RegExp(`["'](${criPlugins.join("|")})["']\\s*,?\\s*`);

export const criDisabled: CauseCheck = ({ setup, failure, evidence: { restart } }) => {
  const refused = restart.message.includes("invalid disabled plugin");
  if (failure !== "cri-unavailable" && !refused) return undefined;
  for (const file of setup.files.filter(({ role }) => role === "containerd-config")) {
    // Outside every table, no other setting that enters the lab can hold a plugin's name.
    const line = tomlLines(file).find(({ table, text }) => !table && entry.test(text))?.line;
    if (line === undefined) continue;
    const explanation = refused
      ? 'disabled_plugins names "cri" as config version 1 did, which containerd refuses in a later version.'
      : "disabled_plugins turns off the CRI plugin, through which the kubelet pulls.";
    const mended = editLine(file, line, (text) => text.replace(entry, ""));
    return blame("cri-disabled", { file, line }, explanation, replaceFile(setup, file, mended));
  }
  return undefined;
};
