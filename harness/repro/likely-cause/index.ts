// The likely cause of a pull that failed in a scenario, by the rules of `repro`. No remedy is tried, so nothing is proved.
import { changesBetween } from "../../diagnosis/fix/changes.js";
import { pullSteps } from "../../diagnosis/fix/pull.js";
import { takeEffectSteps } from "../../diagnosis/fix/take-effect.js";
import { worldSteps } from "../../diagnosis/fix/world.js";
import type { Step } from "../../evidence/results.js";
import { findFailures } from "../../diagnosis/read/log/index.js";
import { intendedUrl } from "../../formats/proxy-url.js";
import type { LabState } from "../../lab/lab-state.js";
import type { PullRecord } from "../../lab/pull-record.js";
import { staleEnvironmentOf } from "../../diagnosis/assume/setup.js";
import type { RuntimeService } from "../../diagnosis/customer.js";
import { diagnose } from "../../diagnosis/analysis/index.js";
import type { Diagnosis, PullEvidence } from "../../diagnosis/findings.js";
import { clientShellVariables } from "../../diagnosis/login-shell.js";
import { textsOf } from "../../diagnosis/quoting/secrets.js";
import { isInTrustStore } from "../../diagnosis/sanitize/destinations.js";
import type { Setup } from "../../diagnosis/setup.js";
import { networkAtPull } from "./network.js";
import { readNodeAtPull, type NodeAtPull } from "./node.js";

/** The clients that pull by each runtime's own daemon and files. */
const clientsOf: Record<string, Setup["client"][]> = { containerd: ["cri", "ctr", "sandbox"], docker: ["docker"] };

function setupOf(pull: Step, record: PullRecord, node: NodeAtPull, labCa: string): Setup | undefined {
  const { service } = node;
  const client = clientsOf[service.name]?.find((one) => one === (pull.action === "sandbox" ? "sandbox" : pull.client));
  const image = client === "sandbox" ? findFailures(pull.message).at(-1)?.image : pull.subject;
  if (!image || !client) return undefined;

  // Every node is born with the lab's CA, which stands for the public ones.
  const files = node.files.filter(({ path, content }) => !isInTrustStore(path) || `${content}`.trim() !== labCa.trim());
  const { args = [], env = {}, as = "root" } = record.options;
  const shell = { files, clientEnv: env, clientShell: as };
  const variables = { ...node.environment, ...(client === "ctr" && clientShellVariables(shell)) };
  return {
    ...shell,
    runtime: service,
    image,
    client,
    clientArgs: [...args],
    staleEnvironment: staleEnvironmentOf({ runtime: service, files, runningEnvironment: node.environment }),
    network: networkAtPull(record, pull, intendedUrl(variables.HTTPS_PROXY ?? variables.https_proxy ?? "")),
  };
}

/** The daemon's last start as a step. One that a script or the boot made has left no record of its own. */
function lastStart(pull: Step, steps: readonly Step[], service: RuntimeService, running: boolean): Step {
  const isStart = ({ node, action, subject }: Step): boolean =>
    node === pull.node && /^(re)?start$/.test(action) && [service.name, service.unit].includes(subject);
  const recorded = steps.slice(0, steps.indexOf(pull)).findLast(isStart);
  return recorded?.ok === running ? recorded : { ...pull, ok: running, failure: null, message: "", journal: "" };
}

function inWords({ file, line, explanation, remedy }: Diagnosis, setup: Setup): string {
  const place = file === null ? "" : ` (${file}${line === null ? "" : `:${line}`})`;
  // Steps that go with a change to the files make no sense without it.
  const hasSameFiles = remedy && changesBetween(setup, remedy.setup).length === 0;
  const steps = hasSameFiles ? [worldSteps, takeEffectSteps, pullSteps].flatMap((of) => of(setup, remedy.setup)) : [];
  return [`Likely cause${place}: ${explanation}`, ...steps.map(({ words }) => words)].join(" ");
}

/** One line for a failure's reason, or undefined where no rule fits. The lab's redactor learns what it may quote. */
export async function likelyCause(pull: Step, record: PullRecord, state: LabState): Promise<string | undefined> {
  const node = await readNodeAtPull(record);
  const setup = node && setupOf(pull, record, node, state.shared.authority.cert);
  if (!setup) return undefined;
  const { environment, version } = node;
  const running = environment !== undefined;
  // If the daemon answered the pull and is not running now, it was stopped later, and its state says nothing.
  if (!running && pull.failure !== "daemon-down") return undefined;

  for (const text of textsOf(setup)) state.redactor.learnFrom(text);
  const evidence: PullEvidence = {
    setup,
    containerd: version,
    systemd: "",
    environment,
    restart: lastStart(pull, state.steps, node.service, running),
    pull: running ? pull : undefined,
    outsideSettings: [],
  };
  const [likeliest] = diagnose(evidence);
  return likeliest && inWords(likeliest, setup);
}
