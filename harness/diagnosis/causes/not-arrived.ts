import { blame } from "../analysis/blame.js";
import { addDropIn } from "../edit/variables.js";
import { isSpeltRight } from "../../formats/proxy-variables.js";
import type { CauseCheck } from "../analysis/analysis.js";

/** The last resort for a line that was meant for the daemon, when the daemon lacks the variable altogether. */
export const notArrived: CauseCheck = ({ setup, evidence, lost, needed, proxy, noProxy }) => {
  const assignment = lost.find(isSpeltRight);
  if (!assignment || (needed === "NO_PROXY" ? noProxy : proxy) || setup.staleEnvironment) return undefined;
  const { statement, name } = assignment;
  const complained = evidence.restart.journal.includes(statement.file.path);
  const explanation = `This line sets ${name}, but ${setup.runtime.name} did not get it.${complained ? " systemd's journal has a complaint about the file." : ""}`;
  const mended = addDropIn(setup, [assignment], statement.syntax);
  return { ...blame("line-not-applied", statement, explanation, mended), isFallback: true };
};
