import { failedDials } from "../read/log/index.js";
import { canBeLabHost } from "../../formats/image-reference.js";
import { shellWords } from "../../support/shell-words.js";
import { isRegistry, withFailedHost, type NetworkKind } from "./network.js";
import { mayListenOnPort80 } from "./plain-http.js";

export const registryDown: NetworkKind = (evidence) => {
  const { kind, failed } = evidence;
  if (!kind || !failedDials.includes(kind) || failed.side === "outside" || !isRegistry(failed)) return [];
  const refuses = kind === "connection-refused";
  const down = {
    words: `an internal registry, ${failed.name}, that is down`,
    network: withFailedHost(evidence, { down: true }),
    lastResort: mayListenOnPort80(evidence),
    doubt: refuses
      ? "Check on the registry's host whether it is stopped or listens elsewhere. The log cannot tell."
      : "The log cannot tell a host that is down from a firewall or a missing route on the way to it. The lab's host refuses the connection, while the customer's gave no answer.",
    sign: { shows: "No registry is listening" },
  };
  // A port that someone has typed may be the wrong one.
  if (!refuses || failed.name === failed.host || !canBeLabHost(failed.host)) return [down];
  const elsewhere = {
    words: `an internal registry, ${failed.host}, that listens on a port other than ${failed.port}`,
    network: withFailedHost(evidence, { down: true, otherPort: true }),
    sign: {
      command: shellWords(["ssh", failed.host, "ss", "-ltnp"]),
      shows: "The registry listens, at another port or address",
    },
  };
  return [down, elsewhere];
};
