import { localDropInFolder } from "../../formats/systemd/load-order.js";
import type { NodeFile } from "../../repro/customer.js";
import { containerdService } from "./paths.js";

/** No ExecStart= of the customer's is kept, so this one starts the node's own containerd. */
export function ownDropIn(configFile: string | undefined, taken: readonly NodeFile[]): NodeFile {
  let name = "pullrig-start.conf";
  while (taken.some(({ path }) => path.endsWith(`/${name}`))) name = `x${name}`;
  const lines = [
    "[Service]",
    "Type=notify",
    "Delegate=yes",
    "KillMode=process",
    "ExecStart=",
    `ExecStart=/usr/bin/containerd${configFile ? ` --config "${configFile}"` : ""}`,
  ];
  return {
    path: `${localDropInFolder(containerdService.unit)}/${name}`,
    role: "drop-in",
    content: Buffer.from(`${lines.join("\n")}\n`),
    source: "pullrig",
  };
}
