import type { Diagnosis, Evidence, Remedy } from "../findings.js";
import { withExceptions } from "../harm/exceptions.js";
import { narrowed } from "../harm/narrower.js";
import { unitStem } from "../places.js";
import { madeUpLogin, type Setup } from "../setup.js";
import { allowList, firewallList } from "../causes/allow-list.js";
import { credentials } from "../causes/credentials.js";
import { environmentFile } from "../causes/environment-file.js";
import { fileNotRead } from "../causes/file-not-read.js";
import { airGap } from "../causes/air-gap.js";
import { mirrorFailed } from "../causes/mirror-failed.js";
import { nameUnresolved } from "../causes/name-unresolved.js";
import { notAProxy, proxyDown, windowsLogin } from "../causes/proxy-state.js";
import { registryState } from "../causes/registry-state.js";
import { untrustedCa } from "../causes/untrusted-ca.js";
import { lineSyntax } from "../causes/line-syntax.js";
import { noProxyMisses } from "../causes/no-proxy-misses.js";
import { noProxyTooBroad } from "../causes/no-proxy-too-broad.js";
import { notArrived } from "../causes/not-arrived.js";
import { notReloaded } from "../causes/not-reloaded.js";
import { precedence } from "../causes/precedence.js";
import { proxyAddress } from "../causes/proxy-address.js";
import { section } from "../causes/section.js";
import { shellExpansion } from "../causes/shell-expansion.js";
import { sizeLimits } from "../causes/size-limits.js";
import { wrongProcess } from "../causes/wrong-process.js";
import { wrongVariable } from "../causes/wrong-variable.js";
import { analysePull, type CauseCheck, type RuntimeDiagnosis } from "./analysis.js";
import { runtimeOf } from "../runtimes/index.js";

export { intendedProxy } from "./intended-proxy.js";

// In the order in which a setting makes its way: from a file, through systemd, to the process, and out to the network.
const checksFor = ({ causes }: RuntimeDiagnosis): CauseCheck[] => [
  ...causes.startUp,
  notReloaded,
  sizeLimits,
  precedence,
  fileNotRead,
  section,
  environmentFile,
  lineSyntax,
  shellExpansion,
  wrongVariable,
  ...causes.routing,
  firewallList,
  mirrorFailed,
  wrongProcess,
  proxyAddress,
  credentials,
  noProxyMisses,
  noProxyTooBroad,
  untrustedCa,
  proxyDown,
  notAProxy,
  windowsLogin,
  nameUnresolved,
  registryState,
  airGap,
  allowList,
  notArrived,
];

function writesMadeUpLogin({ files }: Setup, before: Setup): boolean {
  return files.some((file) => !before.files.includes(file) && file.content.includes(madeUpLogin.user));
}

/** Adds what holds for every remedy: changed files take a restart, and a made-up login must be replaced. */
function complete({ setup, instructions }: Remedy, before: Setup): Remedy {
  const restarts = before.staleEnvironment && (!setup.staleEnvironment || setup.files !== before.files);
  const files = setup.files.map((file) => (file.changedSinceStart ? { ...file, changedSinceStart: false } : file));
  return {
    setup: restarts ? { ...setup, files, staleEnvironment: undefined } : setup,
    instructions: [
      ...instructions,
      ...(writesMadeUpLogin(setup, before)
        ? ["The credentials in this fix are placeholders. Replace them with the real user name and password."]
        : []),
      ...(restarts ? [`Run systemctl daemon-reload, then systemctl restart ${unitStem(setup.runtime.unit)}.`] : []),
    ],
  };
}

/** The causes that the evidence supports, the likeliest first. */
export function diagnose(evidence: Evidence): Diagnosis[] {
  if (evidence.pull?.ok) return [];
  const runtime = runtimeOf(evidence.setup).diagnosis;
  const analysis = analysePull(evidence, runtime);
  return checksFor(runtime)
    .flatMap((check) => check(analysis) ?? [])
    .map((diagnosis) => {
      if (!diagnosis.remedy) return diagnosis;
      const harmless = withExceptions(narrowed(diagnosis.remedy, diagnosis, analysis), analysis);
      return { ...diagnosis, remedy: complete(harmless, evidence.setup) };
    });
}
