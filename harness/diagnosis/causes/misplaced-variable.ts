// A proxy variable in a file whose path is a slip away from one that systemd reads for the daemon.
import { posix } from "node:path";
import { exempts, intendedEntries } from "../../formats/no-proxy.js";
import { localDropInFolder } from "../../formats/systemd/load-order.js";
import type { CauseCheck, PullAnalysis } from "../analysis/analysis.js";
import { blame, describePlace } from "../analysis/blame.js";
import { isDaemons, namedEnvironmentFile, type WrittenVariable } from "../analysis/unit-files.js";
import { moveFile } from "../edit/files.js";
import { addDropIn, lastDropInPath } from "../edit/variables.js";
import type { Diagnosis } from "../findings.js";
import { comparePaths } from "../match/compare-file.js";
import { sameSlipAt } from "../match/describe.js";
import { isBackup } from "../match/written.js";

/** Whether a path is a slip for the right one: it has the very same name, or a near name in a near folder. */
export function isMeantAs(path: string, right: string): boolean {
  return !comparePaths(path, right).isElsewhere || posix.basename(path) === posix.basename(right);
}

function inMisnamedFolder({ setup, written }: PullAnalysis, { statement }: WrittenVariable): Diagnosis | undefined {
  const { file } = statement;
  const { name, unit } = setup.runtime;
  const { dir, base } = posix.parse(file.path);
  // The folder's last name tells which service it was meant for, wherever the folder lies.
  const isNear = (folder: string): boolean => !comparePaths(`/${posix.basename(dir)}/_`, `/${folder}/_`).isElsewhere;
  if (!/systemd|\.(d|service)$/.test(dir) || ![`${unit}.d`, `${name}.d`, `${name}.conf.d`].some(isNear))
    return undefined;
  const folder = localDropInFolder(unit);
  const rightful = `${folder}/${base}`;
  const path = setup.files.some((other) => other.path === rightful) ? lastDropInPath(setup) : rightful;
  const others = written
    .map((one) => one.statement.file)
    .filter((one) => one !== file && posix.dirname(one.path) === dir);
  const explanation = `systemd does not look in ${dir}. ${name}'s drop-ins belong in ${folder}.${sameSlipAt(others.map((one) => describePlace({ file: one })))}`;
  return blame("misnamed-folder", statement, explanation, moveFile(setup, file, path, "drop-in"));
}

function nearEnvironmentFile(analysis: PullAnalysis, { statement }: WrittenVariable): Diagnosis | undefined {
  const { setup, statements, written, runtime } = analysis;
  const { file } = statement;
  const named = statements.flatMap((one) => namedEnvironmentFile(one, setup)?.path ?? []);
  const right =
    named.find((path) => !comparePaths(file.path, path).isElsewhere) ??
    named.find((path) => isMeantAs(file.path, path));
  const [slip] = right && !statement.section ? comparePaths(file.path, right).slips : [];
  if (!right || !slip) return undefined;
  const assignments = written.filter((one) => one.variable && one.statement.file === file);
  const mended = setup.files.some(({ path }) => path === right)
    ? (runtime.setVariables?.(setup, assignments) ?? addDropIn(setup, assignments))
    : moveFile(setup, file, right, "environment-file");
  const explanation = `${setup.runtime.unit} loads ${right}, and not this file, whose ${slip.part === "folder" ? "folder" : "name"} differs.`;
  return blame(`slip-${slip.part}`, statement, explanation, mended);
}

export const misplacedVariable: CauseCheck = (analysis) => {
  const { needed, proxy, fetcher, written, lost, sentToProxy } = analysis;
  if (!needed || fetcher !== "daemon" || lost.length > 0 || (needed === "HTTPS_PROXY" && proxy)) return undefined;
  const wouldHelp = ({ variable, value }: WrittenVariable): boolean =>
    sentToProxy
      ? variable === needed && exempts(intendedEntries(value), sentToProxy)
      : variable !== undefined && variable !== "NO_PROXY" && value !== "";
  return written
    .filter((one) => wouldHelp(one) && !isDaemons(one.statement.file) && !isBackup(one.statement.file.path))
    .filter(({ statement }) => statement.syntax !== "shell")
    .sort((one, other) => Number(other.variable === needed) - Number(one.variable === needed))
    .map((one) => inMisnamedFolder(analysis, one) ?? nearEnvironmentFile(analysis, one))
    .find(Boolean);
};
