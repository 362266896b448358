import { memberOf } from "../../../../formats/json.js";
import type { CauseCheck } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { addFile, replaceFile } from "../../../edit/files.js";
import { addMember } from "../../../edit/json.js";
import type { Setup } from "../../../setup.js";
import { configPath } from "../places.js";
import { configOf } from "../settings.js";
import { hasContainerdStore, hostsFileOf } from "../versions.js";

/** Undefined if daemon.json chooses a store already. */
function withContainerdStore(setup: Setup): Setup | undefined {
  const features = { "containerd-snapshotter": true };
  const config = configOf(setup.files);
  if (!config) return addFile(setup, configPath, "daemon-json", JSON.stringify({ features }, null, 2).split("\n"));
  const { file, root, tokens } = config;
  const isChosen = memberOf(root, "features") ?? memberOf(root, "storage-driver");
  return isChosen || tokens.length === 0
    ? undefined
    : replaceFile(setup, file, addMember(file, root, "features", features));
}

export const hostsNeedOtherStore: CauseCheck = ({ setup, failure, wentDirect, proxy }) => {
  const file = hostsFileOf(setup);
  const wouldHelp = (wentDirect && !proxy) || failure === "registry-not-tls";
  if (!file || !wouldHelp || hasContainerdStore(setup)) return undefined;
  const mended = withContainerdStore(setup);
  return blame(
    "hosts-toml-unsupported",
    { file },
    "dockerd reads hosts.toml only with the containerd image store, which this node does not have.",
    mended && { ...mended, runtime: { ...setup.runtime, containerdStore: true } },
    "The other store starts empty: Docker hides the node's present images and containers until you switch back.",
  );
};
