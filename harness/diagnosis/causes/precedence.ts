import type { CauseCode } from "./table/index.js";
import type { Diagnosis } from "../findings.js";
import { blame, describePlace } from "../analysis/blame.js";
import { commentOut, editLine, replaceFile } from "../edit/files.js";
import { change, remove } from "../edit/variables.js";
import { isSpeltRight } from "../../formats/proxy-variables.js";
import { meansProxy } from "../../formats/proxy-url.js";
import { type WrittenVariable, shadowOf, standsAt } from "../analysis/unit-files.js";
import { daemonsAssignment, type CauseCheck, type PullAnalysis } from "../analysis/analysis.js";
import { exempts, noProxyEntries } from "../../formats/no-proxy.js";
import { isSound } from "../../formats/intent/statements.js";

function takenAway(
  { setup, bySystemd, statements }: PullAnalysis,
  { name, statement }: WrittenVariable,
): Diagnosis | undefined {
  const where = describePlace(statement);
  const removals = bySystemd.removed.filter((one) => one.name === name);
  const { by } =
    removals.find(({ by }) => by.key === "UnsetEnvironment") ?? removals.find((one) => standsAt(statement, one)) ?? {};
  const remover = by && statements.find((other) => standsAt(other, by));
  if (!remover) return undefined;
  const { file, line, lastLine, text } = remover;
  if (by.key === "UnsetEnvironment") {
    const without = (words: string): string =>
      words.replace(new RegExp(`(?<=[=\\s])["']?${name}(=\\S*|["']|\\b) ?`, "g"), "");
    const edited =
      /=\s*$/.test(without(text)) || line !== lastLine
        ? commentOut(file, line, lastLine)
        : editLine(file, line, without);
    return blame(
      "unset-environment",
      remover,
      `UnsetEnvironment= removes the ${name} that ${where} sets.`,
      replaceFile(setup, file, edited),
    );
  }
  const explanation = `An empty ${by.key}= clears everything that was set before it, including the ${name} of ${where}.`;
  return blame("environment-reset", remover, explanation, replaceFile(setup, file, commentOut(file, line)));
}

function overridden(analysis: PullAnalysis, loser: WrittenVariable): Diagnosis | undefined {
  const { setup, sentToProxy } = analysis;
  const sameName = daemonsAssignment(loser.name, analysis);
  const winner = sameName === loser ? (sentToProxy ? analysis.noProxy : analysis.proxy)?.source : sameName;
  if (!winner || winner === loser) return undefined;
  const where = describePlace(loser.statement);
  // Two NO_PROXY lists are merged, while of two proxies the wrong one is removed.
  const merged = [...new Set([winner.value, loser.value].flatMap(noProxyEntries))].join(",");
  const mended = sentToProxy && winner.value ? change(setup, winner, { value: merged }) : remove(setup, winner);
  const found = (code: CauseCode, explanation: string): Diagnosis => blame(code, winner.statement, explanation, mended);
  if (!winner.value) return found("empty-value", `This line sets ${winner.name} to nothing, which overrides ${where}.`);
  if (winner.name !== loser.name)
    return found(
      "upper-case-wins",
      `${setup.runtime.name} prefers ${winner.name} to the ${loser.name} of ${where}, and the two differ.`,
    );
  if (winner.statement.syntax !== loser.statement.syntax)
    return found(
      "environment-file-wins",
      `An environment file overrides Environment= whatever their order, so this ${winner.name} replaces that of ${where}.`,
    );
  return found("overridden", `systemd reads this line later, so its ${winner.name} replaces that of ${where}.`);
}

/** A right value is written, and something else wins over it. */
export const precedence: CauseCheck = (analysis) => {
  const { setup, lost, sentToProxy, proxy } = analysis;
  const isRight = (value: string): boolean =>
    sentToProxy ? exempts(noProxyEntries(value), sentToProxy) : meansProxy(value, setup.network.proxy);
  if (!sentToProxy && proxy && isRight(proxy.value)) return undefined;
  return lost
    .filter(
      ({ statement: { file } }) => (file.role !== "drop-in" || file.path.endsWith(".conf")) && !shadowOf(file, setup),
    )
    .filter((one) => isSpeltRight(one) && isSound(one) && (isRight(one.value) || (!sentToProxy && !proxy)))
    .map((one) => takenAway(analysis, one) ?? overridden(analysis, one))
    .find(Boolean);
};
