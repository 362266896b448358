// What the probe found in the node's saved logins and at a mirror's root. The lab has neither, so it would blame something else.
import type { Finding } from "../../findings.js";
import type { Probe } from "../../probe.js";
import { isPublicRegistry } from "../../read/log/index.js";
import type { NetworkEvidence } from "../network.js";
import { answeredReach, lineNaming, probedHosts, servesImage } from "./hosts.js";

function refusedLogin(probe: Probe, { setup, logged }: NetworkEvidence): Finding | undefined {
  const registry = probedHosts(probe).find(({ role }) => role === "registry");
  const isRead = ({ path }: { path: string }): boolean =>
    setup.client === "podman" || (setup.client === "docker" && path.endsWith("/.docker/config.json"));
  const [login, ...others] = probe["saved-login"].filter(isRead);
  if (!registry || !login || answeredReach(registry)?.last.status !== 401) return undefined;
  const isRefused = logged?.kind === "registry-unauthorized" && !logged.message.includes("no basic auth");
  if (logged && !isRefused) return undefined;

  const { name, host } = registry;
  const hidden = others.find(({ differs }) => differs);
  const blamed = (basis: Finding["basis"], explanation: string): Finding => {
    return { code: "registry-login-refused", file: login.path, line: null, triedHosts: [host], basis, explanation };
  };
  const saved = `The credentials for ${name} in this file`;
  if (login.lineBreak)
    return blamed(isRefused ? "seen" : "likely", `${saved} end in a line break, as when echo without -n encoded them.`);
  if (hidden) return blamed("likely", `${saved} are read first, and differ from those in ${hidden.path}.`);
  // A public registry also refuses sound credentials for an image that does not exist.
  if (!isRefused || isPublicRegistry(host)) return undefined;
  return blamed("likely", `${saved} are refused. They are wrong, have expired or give no access to this repository.`);
}

function wrongProject(probe: Probe, { setup, logged }: NetworkEvidence): Finding | undefined {
  const [mirror] = probe["at-root"];
  const hosts = probedHosts(probe);
  if (!mirror || hosts.some(({ host }) => servesImage(probe, host))) return undefined;
  return {
    code: "mirror-project",
    ...lineNaming(setup, mirror.of),
    triedHosts: hosts.map(({ host }) => host),
    basis: logged?.kind === "not-found" ? "seen" : "likely",
    explanation: `${mirror.of} lacks the image under the path that its address has here, and has the image without that path.`,
  };
}

export function causeBeyondLab(probe: Probe, evidence: NetworkEvidence): Finding | undefined {
  return refusedLogin(probe, evidence) ?? wrongProject(probe, evidence);
}
