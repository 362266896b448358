import { shellWords } from "../../support/shell-words.js";
import { pinOf } from "../pins.js";
import { failedDials } from "../read/log/index.js";
import { withFailedHost, type NetworkKind } from "./network.js";

/** The dial that failed went to an address from /etc/hosts, which the host may have left. */
export const stalePin: NetworkKind = (evidence) => {
  const { kind, failed, clues, setup } = evidence;
  const isProxy = kind === "proxy-unreachable";
  const { host } = isProxy ? setup.network.proxy : failed;
  if (!kind || !(isProxy || failedDials.includes(kind))) return [];
  if (!clues.dialled || pinOf(setup, host)?.address !== clues.dialled) return [];
  return [
    {
      words: `a host, ${host}, that has left the address which /etc/hosts gives it`,
      network: { ...(isProxy ? setup.network : withFailedHost(evidence, {})), stalePins: [host] },
      lastResort: isProxy,
      sign: {
        command: shellWords(["getent", "-s", "dns", "hosts", host]),
        shows: `An address other than ${clues.dialled}`,
      },
    },
  ];
};
