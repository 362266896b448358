import { parseReference } from "../../../formats/image-reference.js";
import type { Probe } from "../../probe.js";
import { madeUpLogin } from "../../setup.js";
import type { NetworkEvidence } from "../network.js";
import { CannotBuild, setState, type NetworkDraft } from "./draft.js";
import { answeredReach, servesImage, type ProbedHost } from "./hosts.js";

/** Whether a registry or a mirror that was reached gave the image to a client with no login. */
export function addContent(draft: NetworkDraft, probed: ProbedHost, probe: Probe, { kind }: NetworkEvidence): void {
  const { name, role } = probed;
  const first = answeredReach(probed)?.request;
  const requests = probe.request.filter(({ of }) => of === first?.of);
  const manifests = requests.filter(({ step, route }) => step === "manifest" && route === first?.route);
  if ((role !== "registry" && role !== "mirror") || manifests.length === 0) return;
  const tokens = requests.filter(({ step }) => step === "token");
  const { status } = manifests.at(-1)!;
  if (first?.step === "ping" && manifests[0]!.page) draft.network.webSites = [...(draft.network.webSites ?? []), name];
  const isTokenOutOfReach = tokens.length > 0 && !tokens.some((token) => token.status > 0 && !token.page);
  if (status === 401 && isTokenOutOfReach) return;

  const lack = probe["no-platform"].find(({ of }) => of === first?.of);
  if (first?.trouble === "client-certificate") {
    setState(draft, name, { clientCertificate: true });
    draft.features.push(`a ${role}, ${name}, that requires a client certificate`);
  } else if (lack) {
    setState(draft, name, { lacksImage: false, lacksPlatform: true });
    draft.features.push(
      `a ${role}, ${name}, that has the image for ${lack.offered.join(", ")} and not for ${lack.wanted}`,
    );
  } else if (status === 401 || status === 403) {
    draft.notes.push(`${name} does not serve the image to a client without credentials, and the probe sent none.`);
    // The pull may have credentials that the probe lacks. The lab demands them only if the error does, or of a spare mirror.
    const canPassOver = role === "mirror" && servesImage(probe, parseReference(probe.image).host);
    if (kind !== "registry-unauthorized" && !canPassOver) return;
    setState(draft, name, { login: madeUpLogin });
    draft.features.push(`a registry, ${name}, that requires credentials`);
    if (role === "registry")
      draft.doubts.push("The probe cannot tell whether the pull has credentials, or whether the repository exists.");
  } else if (status === 404) {
    setState(draft, name, { lacksImage: true });
    draft.features.push(`a ${role}, ${name}, that lacks the image`);
  } else if (status >= 200 && status < 400) {
    setState(draft, name, { lacksImage: false });
  } else if (role === "mirror") {
    // A runtime passes over a mirror whatever its error is.
    setState(draft, name, { lacksImage: true });
    draft.features.push(`a mirror, ${name}, that answers the request for the image with ${status || "nothing"}`);
  } else {
    throw new CannotBuild(
      `${name} answers the request for the image with ${status || "nothing"}, which the lab cannot build.`,
    );
  }
}
