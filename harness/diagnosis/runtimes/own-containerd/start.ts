// k3s, RKE2 and MicroK8s each start a containerd of their own. In the lab a script of ours does so, under their unit's name.
import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import type { NodeFile } from "../../customer.js";
import { ownFile } from "../../own-files.js";
import { containerdService } from "../../../runtimes/containerd/paths.js";

export const labFolder = "/var/lib/pullrig-start";
const scriptPath = `${labFolder}/start.sh`;

/** It takes the place of the packaged daemon, at the same socket. */
const daemonUnit = [
  "[Unit]",
  `Conflicts=${containerdService.unit}`,
  `After=${containerdService.unit}`,
  "[Service]",
  "Type=notify",
  "NotifyAccess=all",
  "Delegate=yes",
  "SyslogIdentifier=containerd",
  `ExecStart=/bin/sh ${scriptPath}`,
];
const oneShotUnit = ["[Service]", "Type=oneshot", `ExecStart=/bin/sh ${scriptPath}`];

/** No command of the customer's is kept, so these are all that the unit runs. The drop-in is read after every other. */
export function startFiles(
  unit: string,
  script: string[],
  { once = false, settings = [] as string[] } = {},
): NodeFile[] {
  return [
    ownFile(scriptPath, "containerd-config", script),
    ownFile(`${localDropInFolder(unit)}/~pullrig-start.conf`, "drop-in", [
      ...(once ? oneShotUnit : daemonUnit),
      ...settings,
    ]),
  ];
}
