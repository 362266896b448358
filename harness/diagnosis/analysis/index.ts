import type { Diagnosis, PullEvidence, Remedy } from "../findings.js";
import { withExceptions } from "../harm/exceptions.js";
import { narrowed } from "../harm/narrower.js";
import type { Setup } from "../setup.js";
import { firewallList, furtherHostRefused, registryRefused } from "../causes/allow-list.js";
import { credentials } from "../causes/credentials.js";
import { environmentFile } from "../causes/environment-file.js";
import { fileNotRead } from "../causes/file-not-read.js";
import { hiddenTrustStore } from "../causes/hidden-trust-store.js";
import { airGap } from "../causes/air-gap.js";
import { mirrorDown, mirrorFailed } from "../causes/mirror-failed.js";
import { nameUnresolved } from "../causes/name-unresolved.js";
import { notAProxy, proxyDown, windowsLogin } from "../causes/proxy-state.js";
import { registryState } from "../causes/registry-state.js";
import { untrustedCa } from "../causes/untrusted-ca.js";
import { lineSyntax } from "../causes/line-syntax.js";
import { misplacedVariable } from "../causes/misplaced-variable.js";
import { noProxyMisses } from "../causes/no-proxy-misses.js";
import { noProxyTooBroad } from "../causes/no-proxy-too-broad.js";
import { notArrived } from "../causes/not-arrived.js";
import { notReloaded } from "../causes/not-reloaded.js";
import { precedence } from "../causes/precedence.js";
import { proxyAddress } from "../causes/proxy-address.js";
import { wrongSection } from "../causes/section.js";
import { shellExpansion } from "../causes/shell-expansion.js";
import { sizeLimits } from "../causes/size-limits.js";
import { stalePin } from "../causes/stale-pin.js";
import { wrongProcess } from "../causes/wrong-process.js";
import { wrongVariable } from "../causes/wrong-variable.js";
import { clientCertificateMissing } from "../facts/client-certificate.js";
import { machineFault } from "../facts/replayed.js";
import { analysePull, type CauseCheck, type RuntimeDiagnosis } from "./analysis.js";
import { runtimeOf } from "../runtimes/index.js";

export { intendedProxies } from "./intended-proxy.js";

// In the order in which a setting makes its way: from a file, through systemd, to the process, and out to the network.
const checksFor = ({ causes }: RuntimeDiagnosis): CauseCheck[] => [
  ...causes.startUp,
  notReloaded,
  stalePin,
  sizeLimits,
  precedence,
  fileNotRead,
  wrongSection,
  environmentFile,
  lineSyntax,
  shellExpansion,
  wrongVariable,
  ...causes.routing,
  firewallList,
  mirrorFailed,
  misplacedVariable,
  wrongProcess,
  proxyAddress,
  credentials,
  noProxyMisses,
  noProxyTooBroad,
  hiddenTrustStore,
  untrustedCa,
  proxyDown,
  notAProxy,
  windowsLogin,
  furtherHostRefused,
  mirrorDown,
  nameUnresolved,
  registryState,
  clientCertificateMissing,
  airGap,
  registryRefused,
  notArrived,
];

/** A daemon whose files change is restarted, and so sees all that changed earlier too. */
function restarted(remedy: Remedy, before: Setup): Remedy {
  const { setup } = remedy;
  if (!before.staleEnvironment || (setup.staleEnvironment && setup.files === before.files)) return remedy;
  const files = setup.files.map((file) => (file.changedSinceStart ? { ...file, changedSinceStart: false } : file));
  return { ...remedy, setup: { ...setup, files, staleEnvironment: undefined } };
}

/** The causes that the evidence supports, the likeliest first. */
export function diagnose(evidence: PullEvidence): Diagnosis[] {
  if (evidence.pull?.ok) return [];
  const runtime = runtimeOf(evidence.setup).diagnosis;
  const analysis = analysePull(evidence, runtime);
  const triedHosts = evidence.pull && [...new Set(evidence.pull.traffic.map(({ host }) => host))];
  // The other checks would take a fault of the machine for one of the proxy or the registry.
  const ofMachine = machineFault(analysis);
  return (ofMachine ? [ofMachine] : checksFor(runtime).flatMap((check) => check(analysis) ?? []))
    .map((diagnosis) => ({ ...diagnosis, triedHosts }))
    .map((diagnosis) => {
      if (!diagnosis.remedy) return diagnosis;
      const harmless = withExceptions(narrowed(diagnosis.remedy, diagnosis, analysis), analysis);
      return { ...diagnosis, remedy: restarted(harmless, evidence.setup) };
    });
}
