import type { CauseCheck } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { hostsFileOf } from "../versions.js";

export const hostsUnread: CauseCheck = ({ setup, failure, wentDirect, proxy }) => {
  const { containerdStore, isStoreAssumed } = setup.runtime;
  const file = hostsFileOf(setup);
  const wouldHelp = (wentDirect && !proxy) || failure === "registry-not-tls";
  if (!file || !wouldHelp || containerdStore || isStoreAssumed) return undefined;
  const explanation =
    "dockerd reads hosts.toml only with the containerd image store, which this node does not have. The classic store takes mirrors and insecure registries from daemon.json.";
  return blame("hosts-toml-unsupported", { file }, explanation);
};
