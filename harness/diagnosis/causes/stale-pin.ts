import type { CauseCheck } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";
import { commentOut, editLine, replaceFile } from "../edit/files.js";
import { pinOf, type Pin } from "../pins.js";
import type { SetupFile } from "../setup.js";
import { readEtcHosts } from "../../formats/etc-hosts.js";

/** The line's other names keep their address. */
function unpinned({ file, line }: Pin, host: string): SetupFile {
  if (readEtcHosts(file.content)[line - 1]!.names.every((name) => name === host)) return commentOut(file, line);
  return editLine(file, line, (text) =>
    text.replace(/[ \t]+([\w.-]+)/g, (word, name: string) => (name.toLowerCase() === host ? "" : word)),
  );
}

export const stalePin: CauseCheck = ({ setup, evidence: { pull } }) => {
  for (const host of setup.network.stalePins ?? []) {
    const pin = pinOf(setup, host);
    if (!pin || !pull?.message.includes(`${pin.address}:`)) continue;
    const explanation = `This line pins ${host} to ${pin.address}, which does not serve it. DNS gives it another address, but /etc/hosts comes first.`;
    return blame("stale-hosts-entry", pin, explanation, replaceFile(setup, pin.file, unpinned(pin, host)));
  }
  return undefined;
};
