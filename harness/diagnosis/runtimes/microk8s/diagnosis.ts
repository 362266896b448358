import { readAssignmentLine, type Assignment } from "../../../formats/intent/assignments.js";
import { isSpeltRight } from "../../../formats/proxy-variables.js";
import type { NodeFile, OutsideSetting } from "../../customer.js";
import type { CauseCheck, PullAnalysis, RuntimeDiagnosis } from "../../analysis/analysis.js";
import { blame } from "../../analysis/blame.js";
import { skim } from "../../read/text.js";
import { containerdDiagnosis } from "../containerd/diagnosis.js";
import { allowPlainHttp, giveLogin, useMirror } from "../containerd/remedies.js";
import { unreadConfig, whyPackagedIsUnread } from "../own-containerd/unread-config.js";
import { appendVariables, withNoProxy } from "../own-containerd/variables-file.js";
import { ContainerdView } from "../own-containerd/view.js";
import { configSource, environmentOf, generatedPath, scriptPath, templatePath } from "./files.js";

const viewOf = (analysis: PullAnalysis): ContainerdView =>
  new ContainerdView(analysis, configSource(analysis.setup.files));

/** What the comments of the stock file show. */
const stockExample = /@proxy:port|^https:\/\/squid\.internal:3128$/;

/** The proxy variables that stand behind a `#` in containerd-env, if it gives no proxy otherwise. */
function commentedOut(files: readonly NodeFile[]): (Assignment & { line: number })[] {
  const script = files.find(({ path }) => path === scriptPath);
  const { variables } = environmentOf(files);
  if (!script || variables.has("HTTPS_PROXY") || variables.has("https_proxy")) return [];
  return skim(script.content).flatMap((text, at) => {
    const code = /^#+\s*((?:export\s+)?\w+=.*)/.exec(text)?.[1] ?? "";
    return readAssignmentLine(code, "shell")
      .assignments.filter((one) => isSpeltRight(one) && !variables.has(one.name) && !stockExample.test(one.value))
      .map((one) => ({ ...one, line: at + 1 }));
  });
}

const stillCommented: CauseCheck = (analysis) => {
  const { setup, needed, proxy, fetcher } = analysis;
  const commented = commentedOut(setup.files);
  const setting = commented.findLast(({ variable }) => variable === "HTTPS_PROXY");
  const file = setup.files.find(({ path }) => path === scriptPath);
  if (needed !== "HTTPS_PROXY" || proxy || fetcher !== "daemon" || !setting || !file) return undefined;
  const explanation = `This line still starts with #, so it is a comment, and containerd gets no ${setting.name}.`;
  return blame(
    "commented-out",
    { file, line: setting.line },
    explanation,
    appendVariables(setup, scriptPath, withNoProxy(analysis, commented)),
  );
};

function whyUnread(path: string): string | undefined {
  if (path !== generatedPath) return whyPackagedIsUnread("MicroK8s", path);
  return `MicroK8s writes this file anew from ${templatePath} at each start, so an edit to it is lost.`;
}

/** containerd's own rules know only the files that this containerd reads. */
function onContainerd(cause: CauseCheck): CauseCheck {
  return (analysis) => {
    const { setup } = analysis;
    const isUnread = ({ path }: NodeFile): boolean => whyUnread(path) !== undefined;
    const files = setup.files.filter((file) => !isUnread(file));
    const diagnosis = viewOf({ ...analysis, setup: { ...setup, files } }).check(cause);
    if (!diagnosis?.remedy) return diagnosis;
    const { remedy } = diagnosis;
    const mended = { ...remedy.setup, files: [...remedy.setup.files, ...setup.files.filter(isUnread)] };
    return { ...diagnosis, remedy: { ...remedy, setup: mended } };
  };
}

/** Without the template, the generated file's mirror may have come from it. */
const configNotRead: CauseCheck = (analysis) => {
  const hasTemplate = analysis.setup.files.some(({ path }) => path === templatePath);
  return unreadConfig(analysis, (path) => (path !== generatedPath || hasTemplate ? whyUnread(path) : undefined));
};

const { startUp, routing } = containerdDiagnosis.causes;

export const diagnosis: RuntimeDiagnosis = {
  ...containerdDiagnosis,
  environment: ({ files }) => environmentOf(files),
  proxySettings: (files): OutsideSetting[] =>
    commentedOut(files).flatMap(({ variable, value, line }) =>
      variable === "HTTPS_PROXY" ? { name: variable, value, file: scriptPath, line } : [],
    ),
  // Every node has both files, so a diff can touch only one that the input shows.
  setVariables(setup, assignments) {
    const path = [scriptPath, "/etc/environment"].find((one) => setup.files.some((file) => file.path === one));
    return path === undefined ? undefined : appendVariables(setup, path, assignments);
  },
  causes: {
    startUp: [...startUp.map(onContainerd), stillCommented],
    routing: [...routing.map(onContainerd), configNotRead],
  },
  remedies: {
    allowPlainHttp: (analysis, registry) => viewOf(analysis).remedy((seen) => allowPlainHttp(seen, registry)),
    useMirror: (analysis, url) => viewOf(analysis).remedy((seen) => useMirror(seen, url)),
    giveLogin: (analysis, registry, login) => viewOf(analysis).remedy((seen) => giveLogin(seen, registry, login)),
  },
};
