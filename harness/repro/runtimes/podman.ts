import { localDropInFolder } from "../../formats/systemd/load-order.js";
import type { NodeFile } from "../../diagnosis/customer.js";
import { clientShellVariables } from "../../diagnosis/login-shell.js";
import { writeLines, type Action } from "../actions.js";
import type { Setup } from "../../diagnosis/setup.js";
import { shellWords } from "../../support/shell-words.js";
import { homeOf } from "../../diagnosis/runtimes/podman/files-read.js";
import { systemFolder } from "../../diagnosis/runtimes/podman/places.js";
import type { RuntimeInLab } from "./runtime-in-lab.js";

const scriptPath = "/usr/local/lib/pullrig/pull-in-unit";
const environmentIn = "/run/pullrig-unit-environment";
const packagedAliases = `${systemFolder}/registries.conf.d/shortnames.conf`;

/** The lab's podman knows some short names that the customer's may not. */
export function withoutOurAliases({ shortName }: Setup, written: readonly NodeFile[]): Action[] {
  const areTheirs = written.some(({ path }) => path === packagedAliases);
  return shortName && !areTheirs ? [{ do: "run", command: ["rm", "-f", packagedAliases] }] : [];
}

function pullInUnit(
  { runtime: { unit }, image, shortName, clientArgs, clientLogin }: Setup,
  hasFile: boolean,
): Action[] {
  const login = clientLogin ? [`--creds=${clientLogin.user}:${clientLogin.password}`] : [];
  return [
    writeLines(
      scriptPath,
      `env -0 > ${environmentIn}`,
      "# Before version 5, podman cannot be told to try only once.",
      "podman pull --help 2>&1 | grep -q -e '--retry ' && once=--retry=0",
      `exec podman pull --quiet $once ${shellWords([...login, ...clientArgs, shortName ?? image])}`,
    ),
    ...(hasFile ? [] : [writeLines(`/etc/systemd/system/${unit}`, "[Service]")]),
    // No ExecStart= of the customer's is kept.
    writeLines(
      `${localDropInFolder(unit)}/pullrig-start.conf`,
      "[Service]",
      "Type=oneshot",
      "SyslogIdentifier=podman",
      "ExecStart=",
      `ExecStart=/bin/sh ${scriptPath}`,
    ),
    { do: "pull-in-unit", environmentIn },
  ];
}

function pullInShell(setup: Setup): Action {
  const { clientArgs: args, clientShell, clientLogin: login, shortName } = setup;
  const home = homeOf(setup);
  const env = { ...clientShellVariables(setup), ...(home !== "/root" && { HOME: home }) };
  const options = {
    ...(login && { login }),
    ...(args.length > 0 && { args }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(clientShell.startsWith("sudo") && { as: clientShell }),
  };
  return { do: "pull", options, ...(shortName && { name: shortName }) };
}

function pullActions(setup: Setup, written: readonly NodeFile[]): Action[] {
  const hasUnitFile = written.some(({ role }) => role === "unit");
  const pull = setup.client === "unit" ? pullInUnit(setup, hasUnitFile) : [pullInShell(setup)];
  return [...withoutOurAliases(setup, written), ...pull];
}

export const podmanInLab: RuntimeInLab = {
  standIn: ({ client, runtime }) =>
    client === "unit"
      ? `A podman pull run by pullrig stood in for the command of ${runtime.unit}, with that unit's variables.`
      : undefined,
  pullActions,
};
