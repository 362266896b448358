import { memberOf } from "../../../../formats/json.js";
import type { PullAnalysis } from "../../../analysis/analysis.js";
import { blame, describePlace, touching } from "../../../analysis/blame.js";
import { addFile, withLineEdited } from "../../../edit/files.js";
import { lineOf } from "../../../edit/json.js";
import type { Diagnosis } from "../../../findings.js";
import type { Setup } from "../../../setup.js";
import { localDropInFolder, startCommand } from "../../../../formats/systemd/load-order.js";
import { flagsOf, type Flag } from "../command-line.js";
import { listKeys } from "../keys.js";
import { dockerService } from "../places.js";
import { addToList, settingsInEffect, type Config } from "../settings.js";
import { keysRefusedIn } from "../signs.js";

const dockersOwnCommand = "/usr/bin/dockerd";

function without(text: string, { name, value }: Flag): string {
  const literal = value.replace(/[^\w]/g, "\\$&");
  return text.replace(new RegExp(String.raw`(?:[ \t]|(?<=["'=]|^))${name}[= ]*(["']?)${literal}\1(?=[\s"']|$)`), "");
}

function withCommand(setup: Setup, command: string): Setup {
  const path = `${localDropInFolder(setup.runtime.unit)}/command.conf`;
  return addFile(setup, path, "drop-in", ["[Service]", "ExecStart=", `ExecStart=${command}`]);
}

const isPackaged = ({ file }: Flag): boolean => file.role === "unit" && !file.path.startsWith("/etc/");

/** An update would undo an edit of the packaged unit, so a drop-in replaces its command. */
function withoutFlags(setup: Setup, flags: readonly Flag[]): Setup {
  const [packaged, command] = [flags.filter(isPackaged), startCommand(dockerService.unit, setup.files)];
  let edited = command && packaged.length > 0 ? withCommand(setup, packaged.reduce(without, command.value)) : setup;
  for (const flag of flags.filter((one) => !isPackaged(one))) {
    const file = edited.files.find(({ path }) => path === flag.file.path)!;
    edited = withLineEdited(edited, file, flag.line, (text) => without(text, flag));
  }
  return edited;
}

/** daemon.json keeps the setting, and a list takes over the entries of the flags. */
export function flagConflict({ setup }: PullAnalysis, { file, root }: Config, said: string): Diagnosis | undefined {
  const [key] = keysRefusedIn(said).flagged.sort();
  const member = key && (memberOf(root, key) ?? memberOf(memberOf(root, "proxies")?.value, key));
  if (!key || !member) return undefined;
  const flags = flagsOf(setup.files).filter((flag) => flag.key === key);
  const [flag] = flags;
  const other = flag
    ? `${flag.name} in the ${flag.holder} of ${describePlace(flag)}`
    : "a flag of the unit's ExecStart";
  const explanation = `"${key}" is set both here and by ${other}, and dockerd does not start with both.`;
  const found = (mended?: Setup, ...caveats: string[]): Diagnosis =>
    touching(
      blame("flag-conflict", { file, line: lineOf(file, member) }, explanation, mended, ...caveats),
      "ExecStart",
      ...flags.map(({ holder }) => holder),
    );

  if (!flag) {
    const caveat = "Add to the new ExecStart every other flag that systemctl cat docker shows, except -H.";
    return key === "hosts" ? found(withCommand(setup, dockersOwnCommand), caveat) : found();
  }
  let mended = withoutFlags(setup, flags);
  if (flagsOf(mended.files).some((one) => one.key === key)) return found();
  const list = listKeys.find((one) => one === key);
  for (const { value } of flags)
    if (list && !settingsInEffect(mended.files, list).some((one) => one.value === value))
      mended = addToList(mended, list, value);
  return found(mended);
}
