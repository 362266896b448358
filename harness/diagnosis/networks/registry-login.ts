import { madeUpLogin } from "../setup.js";
import { isRegistry, withAnsweringHost, type NetworkKind } from "./network.js";

const noneWasSent = /no basic auth credentials|anonymous token.*\b401\b/;
const wasRefused = /invalid username\/password|incorrect username or password|fetch oauth token.*\b401\b/;

export const registryLogin: NetworkKind = (evidence) => {
  const { kind, failed, logged, setup } = evidence;
  const message = logged?.message ?? "";
  // A 403 may be a proxy's, or the answer to a login that lacks a right.
  if (kind !== "registry-unauthorized" || !isRegistry(failed) || /\b403\b/.test(message)) return [];
  if (wasRefused.test(message)) {
    const network = withAnsweringHost(evidence, { login: madeUpLogin, refusesLogin: true });
    return [{ words: `a registry, ${failed.name}, that rejects the node's credentials`, network }];
  }
  const doubt = /repository does not exist|resource is denied/.test(message)
    ? "A registry gives the same answer for a repository that does not exist, and for credentials that are wrong or have expired. Check the image's name too."
    : "Wrong or expired credentials give the same error, and the log does not show whether any were sent.";
  return [
    {
      words: `a registry, ${failed.name}, that requires credentials`,
      network: withAnsweringHost(evidence, { login: madeUpLogin }),
      doubt: noneWasSent.test(message) || (setup.client === "sandbox" && /\b401\b/.test(message)) ? undefined : doubt,
    },
  ];
};
