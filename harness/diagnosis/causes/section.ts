import { blame } from "../analysis/blame.js";
import { insertAfter, replaceFile, withLineEdited } from "../edit/files.js";
import type { CauseCheck } from "../analysis/analysis.js";
import { namedEnvironmentFile } from "../analysis/unit-files.js";

export const wrongSection: CauseCheck = ({ setup, lost, statements }) => {
  const bearing = lost.flatMap(({ statement }) =>
    statement.syntax === "unit"
      ? statement
      : statements.filter((other) => namedEnvironmentFile(other, setup)?.path === statement.file.path),
  );
  for (const statement of bearing) {
    const { file, section } = statement;
    const header = file.role === "manager-config" ? "[Manager]" : "[Service]";
    const written = section?.text.replace(/^\uFEFF?[ \t]*|[ \t]+$/g, "");
    if (written === header) continue;
    if (section && !/^\[(Unit|Install)\]$/.test(written ?? "") && section.line !== statement.line) {
      const mended = withLineEdited(setup, file, section.line, () => header);
      const explanation = `This header is not exactly ${header}, so systemd ignores the lines under it.`;
      return blame("wrong-section", { file, line: section.line }, explanation, mended);
    }

    const neighbours = statements.filter((other) => other.file === file && other.section?.line === section?.line);
    const settings = neighbours.filter(
      (other) => !section || /^\W*(Default)?Env/i.test(other.text) || other === statement,
    );
    const [first = statement, last = statement] = [settings[0], settings.at(-1)];
    const resumed = written && last !== neighbours.at(-1) ? insertAfter(file, last.lastLine, [written]) : file;
    const mended = replaceFile(setup, file, insertAfter(resumed, first.line - 1, [header]));
    return section
      ? blame(
          "wrong-section",
          statement,
          `This line is under ${written}, and systemd reads it only under ${header}.`,
          mended,
        )
      : blame("no-section", statement, `There is no ${header} line above this one, so systemd ignores it.`, mended);
  }
  return undefined;
};
