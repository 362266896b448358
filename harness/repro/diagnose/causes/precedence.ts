import type { Diagnosis } from "../../findings.js";
import { unitEnvironment } from "../../../formats/systemd/unit-environment.js";
import { blame, describePlace } from "../blame.js";
import { commentOut, editLine, replaceFile } from "../edit/files.js";
import { change, remove } from "../edit/variables.js";
import { isSpeltRight } from "../../../formats/proxy-variables.js";
import { meansProxy } from "../../../formats/proxy-url.js";
import type { Written } from "../../../formats/intent/statements.js";
import { exempts, isSound, type CauseCheck, type PullAnalysis } from "../analysis.js";
import { isUnitFile, shadowOf, sourceOf } from "../unit-files.js";

function takenAway({ setup, model, statements }: PullAnalysis, { name, statement }: Written): Diagnosis | undefined {
  const where = describePlace(statement);
  const unset = model.unset.find((one) => one.name === name);
  const unsetting = statements.find(
    ({ file, line, lastLine, text }) =>
      file.path === unset?.file && line <= unset.line && unset.line <= lastLine && text.includes("Unset"),
  );
  if (unsetting) {
    const { file, line, lastLine, text } = unsetting;
    const without = (words: string): string =>
      words.replace(new RegExp(`(?<=[=\\s])["']?${name}(=\\S*|["']|\\b) ?`, "g"), "");
    const edited =
      /=\s*$/.test(without(text)) || line !== lastLine
        ? commentOut(file, line, lastLine)
        : editLine(file, line, without);
    return blame(
      "unset-environment",
      unsetting,
      `UnsetEnvironment= removes the ${name} that ${where} sets.`,
      replaceFile(setup, file, edited),
    );
  }
  const resets = statements.filter(({ file, text }) => isUnitFile(file) && /^\s*Environment\s*=\s*$/.test(text));
  const reset = resets.findLast(({ file, line }) => {
    const { variables } = unitEnvironment(replaceFile(setup, file, commentOut(file, line)).files);
    return variables.has(name) && variables.get(name)?.value !== model.variables.get(name)?.value;
  });
  if (!reset) return undefined;
  const explanation = `An empty Environment= clears all that was set before it, and so the ${name} of ${where}.`;
  return blame(
    "environment-reset",
    reset,
    explanation,
    replaceFile(setup, reset.file, commentOut(reset.file, reset.line)),
  );
}

function overridden(analysis: PullAnalysis, loser: Written): Diagnosis | undefined {
  const { setup, model, written, sentToProxy } = analysis;
  const variable = model.variables.get(loser.name);
  const sameName = variable && sourceOf(written, { name: loser.name, ...variable });
  const winner = sameName === loser ? (sentToProxy ? analysis.noProxy : analysis.proxy)?.source : sameName;
  if (!winner || winner === loser) return undefined;
  const where = describePlace(loser.statement);
  // Both lists are wanted, while only one proxy is.
  const merged = [...new Set(`${winner.value},${loser.value}`.split(","))].join(",");
  const mended = sentToProxy && winner.value ? change(setup, winner, { value: merged }) : remove(setup, winner);
  const found = (code: string, explanation: string): Diagnosis => blame(code, winner.statement, explanation, mended);
  if (!winner.value) return found("empty-value", `This line sets ${winner.name} to nothing, which overrides ${where}.`);
  if (winner.name !== loser.name)
    return found(
      "upper-case-wins",
      `containerd prefers ${winner.name} to the ${loser.name} of ${where}, and the two differ.`,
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
    sentToProxy ? exempts(value, sentToProxy) : meansProxy(value, setup.network.proxy);
  if (!sentToProxy && proxy && isRight(proxy.value)) return undefined;
  return lost
    .filter(
      ({ statement: { file } }) =>
        (file.role !== "drop-in" || file.path.endsWith(".conf")) && !shadowOf(file, setup.files),
    )
    .filter((one) => isSpeltRight(one) && isSound(one) && (isRight(one.value) || (!sentToProxy && !proxy)))
    .map((one) => takenAway(analysis, one) ?? overridden(analysis, one))
    .find(Boolean);
};
