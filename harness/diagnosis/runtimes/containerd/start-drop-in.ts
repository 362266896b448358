import type { NodeFile } from "../../customer.js";
import { startDropIn } from "../../own-files.js";
import { containerdService } from "../../../runtimes/containerd/paths.js";

/** No ExecStart= of the customer's is kept, so this one starts the node's own containerd. */
export function ownDropIn(configFile: string | undefined, taken: readonly NodeFile[]): NodeFile {
  return startDropIn(containerdService.unit, taken, [
    "[Service]",
    "Type=notify",
    "Delegate=yes",
    "KillMode=process",
    "ExecStart=",
    `ExecStart=/usr/bin/containerd${configFile ? ` --config "${configFile}"` : ""}`,
  ]);
}
