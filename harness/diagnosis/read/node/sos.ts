// What sosreport masks and leaves out, and what it tells of the units that systemd has loaded.
import { decoded } from "../../../formats/bytes.js";
import { readEnviron } from "../../../formats/environment-file.js";
import { proxyVariables } from "../../../formats/proxy-variables.js";
import { sosMask } from "../../../formats/secrets/mask.js";
import { environmentDropIn } from "../../../formats/systemd/environment-drop-in.js";
import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import { splitWords } from "../../../formats/systemd/words.js";
import { serviceProxyVariables } from "../../runtimes/index.js";
import type { Customer, NodeFile } from "../../customer.js";
import { isUnitFile } from "../../analysis/unit-files.js";
import type { Intake } from "../intake.js";
import type { Root } from "../tree/root.js";

/** sos leaves passwords clear in this output, so nothing of it is kept as it is. */
export const loadedUnits = "systemctl_show_service_--all";

const maskedLogin = `${sosMask}:${sosMask}@`;

/** The variables that the unit has by these lines of `systemctl show`, and by the other files as they are now. */
function loadedVariables(properties: string[], { runtime, files }: Customer): Record<string, string> {
  const values = (key: string): string[] =>
    properties.filter((line) => line.startsWith(`${key}=`)).map((line) => line.slice(key.length + 1));
  const words = values("Environment").flatMap((value) => splitWords(value).map(({ text }) => decoded(text)));
  const loads = values("EnvironmentFiles").map((value) => `EnvironmentFile=-${value.replace(/ \(\S+\)$/, "")}\n`);
  const content = Buffer.from(`${environmentDropIn(proxyVariables(readEnviron(words)))}${loads.join("")}`);
  const asLoaded: NodeFile = {
    path: `${localDropInFolder(runtime.unit)}/loaded.conf`,
    role: "drop-in",
    content,
    source: loadedUnits,
  };
  return serviceProxyVariables({ runtime, files: [...files.filter((file) => !isUnitFile(file)), asLoaded] });
}

/** With no reload pending, the daemon may or may not have been restarted, so only a pending one tells what it runs with. */
async function readPendingReload(root: Root, intake: Intake): Promise<void> {
  const { customer } = intake;
  const { unit } = customer.runtime;
  for (const [path, { content, source }] of await root.read(root.glob(`/sos_commands/*/${loadedUnits}`))) {
    const blocks = content.toString("latin1").split("\n\n");
    const properties = blocks.find((block) => `\n${block}\n`.includes(`\nId=${unit}\n`))?.split("\n");
    root.account(path);
    if (customer.runningEnvironment || !properties?.includes("NeedDaemonReload=yes")) continue;
    customer.runningEnvironment = loadedVariables(properties, customer);
    intake.note(
      "used",
      `The proxy variables that systemd had loaded for ${unit} before its files changed, from ${source}`,
    );
  }
}

/** A clear login would differ from the mask in the files, and so pass for a change since the start. */
function maskedLikeFiles(running: Record<string, string>, customer: Customer): Record<string, string> {
  const onDisk = serviceProxyVariables(customer);
  const masked = ([name, value]: [string, string]): [string, string] => [
    name,
    value === onDisk[name] ? value : value.replace(/^(\w+:\/\/)?.*@/s, `$1${maskedLogin}`),
  ];
  return Object.fromEntries(Object.entries(running).map(masked));
}

export async function allowForSos(root: Root, intake: Intake): Promise<void> {
  const { customer } = intake;
  await readPendingReload(root, intake);
  customer.runningEnvironment &&= maskedLikeFiles(customer.runningEnvironment, customer);
  if (customer.files.some(({ content }) => content.includes(maskedLogin))) {
    customer.passwordsMasked = true;
    intake.note(
      "assumptions",
      "sos has masked the proxy's user and password whole. They are assumed to be correct and properly encoded.",
    );
  }
  if (!customer.files.some(({ role }) => role === "certificate"))
    intake.note(
      "assumptions",
      "sos does not collect the CA certificates that were added to a node. The node is assumed to have none, but the sosreport cannot confirm that.",
    );
}
