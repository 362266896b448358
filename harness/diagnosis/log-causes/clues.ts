// All that a log tells about one failure, for ranking its causes.
import { clientAdvice, containerdAdvice } from "../runtimes/containerd/advice.js";
import { dockerAdvice } from "../runtimes/docker/advice.js";
import { k3sAdvice, ownPullCatch, rke2Advice } from "../runtimes/k3s/advice.js";
import { microk8sAdvice } from "../runtimes/microk8s/advice.js";
import { crioAdvice, podmanAdvice } from "../runtimes/podman/advice.js";
import { loopback, type Clues } from "../causes/table/row.js";
import { statedBy } from "../find/stated.js";
import { findFailures } from "../read/log/failures.js";
import type { Advice, Spelt } from "./advice.js";
import { speltFor } from "./spelt.js";
import { directFailures, isPrivateAddress, isPublicRegistry, proxySchemesIn } from "../read/log/clues.js";
import { findComplaints } from "../read/log/complaints.js";
import type { LoggedFailure } from "../read/log/logged-failure.js";
import { registryOfImage } from "../read/log/subject.js";

/** The first whose sign is in the log wins, and RKE2's logs name k3s too. */
const everyAdvice = [rke2Advice, k3sAdvice, microk8sAdvice, crioAdvice, containerdAdvice, dockerAdvice, podmanAdvice];

/** What the whole log adds to each of its failures. */
export interface Surroundings extends Pick<Clues, "complaints" | "proxySchemes"> {
  mentioned: Advice[];
  /** Those of its errors that state their own cause. */
  telling: LoggedFailure[];
}

export function surroundingsIn(
  log: string,
  failures = findFailures(log),
  complaints = findComplaints(log),
): Surroundings {
  const mentioned = everyAdvice.filter(({ sign }) => sign?.test(log));
  return {
    complaints: [...new Set(complaints.map(({ message }) => message))].join("\n"),
    proxySchemes: proxySchemesIn(log).join(),
    mentioned,
    telling: failures.filter((failure) => statedBy(failure)?.basis === "seen"),
  };
}

function adviceFor({ runtimes, client, url }: LoggedFailure, mentioned: readonly Advice[]): Advice & Spelt {
  // containerd never asks for /v2/ itself.
  const usual = url?.endsWith("/v2/") ? dockerAdvice : containerdAdvice;
  const own =
    mentioned.find(({ runtime }) => runtimes?.includes(runtime) ?? true) ??
    everyAdvice.find(({ runtime }) => runtime === runtimes?.[0]) ??
    usual;
  const advice = { ...own, ...speltFor(own) };
  if (client === "unit") return { ...advice, proxyCatch: ownPullCatch };
  return client === "ctr" || client === "nerdctl" ? { ...advice, ...clientAdvice[client] } : advice;
}

export function cluesOf(failure: LoggedFailure, surroundings: Surroundings): Clues & Advice {
  const direct = directFailures.includes(failure.kind) && !failure.notAPull;
  const host = failure.host ?? (failure.image && registryOfImage(failure.image).replace(/:\d+$/, ""));
  const address = direct ? failure.dialled : undefined;
  const isOwn = address ? isPrivateAddress(address) || loopback.test(address) : host !== undefined;
  const inside = isOwn && !isPublicRegistry(host ?? "");
  const advice = adviceFor(failure, surroundings.mentioned);
  const { complaints, proxySchemes } = surroundings;
  // With no address, a name that is not well known may still be a public one.
  const mayLackProxy = direct && !(inside && address);
  const daemon = !["ctr", "nerdctl", "podman"].includes(advice.fetcher);
  const purpose = failure.client === "sandbox" ? " for the sandbox image" : "";
  return { ...failure, ...advice, complaints, proxySchemes, host, inside, direct, mayLackProxy, daemon, purpose };
}
