// The command that shows on the node whether a fix has worked. Where it can be, it is the pull by the customer's own client.
import { shellWords } from "../../support/shell-words.js";
import { pullSteps } from "../fix/pull.js";
import { unitStem } from "../places.js";
import type { Secrets } from "../quoting/secrets.js";
import { madeUpLogin, type Setup } from "../setup.js";

export interface CheckCommand {
  command: string;
  /** What a healthy node shows, as a sentence. */
  expected: string;
}

/** By runtime, the programs that are not on the path or do not find their socket by themselves. */
const ownPrograms: Record<string, Record<string, string[]>> = {
  k3s: { crictl: ["k3s", "crictl"], ctr: ["k3s", "ctr"] },
  rke2: {
    crictl: ["/var/lib/rancher/rke2/bin/crictl", "--runtime-endpoint", "unix:///run/k3s/containerd/containerd.sock"],
    ctr: ["/var/lib/rancher/rke2/bin/ctr", "--address", "/run/k3s/containerd/containerd.sock"],
  },
  microk8s: {
    crictl: ["crictl", "--runtime-endpoint", "unix:///var/snap/microk8s/common/run/containerd.sock"],
    ctr: ["microk8s", "ctr"],
  },
};

/** Only these take a login by a flag alone. The others use the one that `login` stored. */
const loginFlags: Record<string, string> = { crictl: "--creds", ctr: "--user" };

function programOf({ runtime }: Setup, name: string): string[] {
  return ownPrograms[runtime.name]?.[name] ?? [name];
}

/** A list that the fix extends starts with the shell's own value, since ours may have masked entries. */
function variablesOf(before: Setup, after: Setup, secrets: Secrets): string[] {
  const [step] = pullSteps(before, after);
  return Object.entries({ ...after.clientEnv, ...(step?.do === "pull" && step.variables) }).map(([name, value]) =>
    value.startsWith(`$${name},`)
      ? `${name}="$${name}"${shellWords([value.slice(name.length + 1)])}`
      : shellWords([secrets.redact(`${name}=${value}`)]),
  );
}

/** Words are masked before they are quoted, which would change how a secret is spelt. */
function pullCommand(before: Setup, setup: Setup, secrets: Secrets): string {
  const { client, clientArgs, clientLogin, clientShell, image, imageIsMadeUp, shortName } = setup;
  const name = client === "cri" || client === "sandbox" ? "crictl" : client;
  const variables = variablesOf(before, setup, secrets);
  const loginFlag = clientLogin && loginFlags[name];
  const start = [
    ...(clientShell === "login" ? [] : [clientShell === "root" ? "sudo" : clientShell]),
    ...(variables.length > 0 ? ["env", ...variables] : []),
  ];
  const pull = shellWords([
    ...programOf(setup, name),
    ...(name === "ctr" ? ["images", "pull"] : ["pull"]),
    ...(loginFlag ? [loginFlag, `${madeUpLogin.user}:${madeUpLogin.password}`] : []),
    ...clientArgs.map((word) => secrets.redact(word)),
    imageIsMadeUp ? "YOUR_IMAGE" : (shortName ?? image),
  ]);
  return [...start, pull].join(" ");
}

/** `after` is the node with its fix, which may change the client or its flags. */
export function checkOf(
  before: Setup,
  after: Setup,
  causes: readonly { code: string }[],
  secrets: Secrets,
): CheckCommand {
  const { client, clusterCall, runtime, imageIsMadeUp } = after;
  if (clusterCall)
    return {
      command: shellWords(["sudo", "journalctl", "--follow", "--lines=0", "--unit", unitStem(clusterCall.unit)]),
      expected: "The error should not appear again.",
    };
  if (runtime.layout) return { command: runtime.layout.check, expected: "It should show no new error." };
  if (client === "unit" || (imageIsMadeUp === "wholly" && client !== "podman"))
    return {
      command: shellWords(["sudo", "systemctl", "status", "--no-pager", unitStem(runtime.unit)]),
      expected: "It should show no failure.",
    };
  // Only the kubelet asks a credential provider, so a pull by hand would still fail.
  if (causes.some(({ code }) => code === "credential-provider-failed"))
    return {
      command: "kubectl get pods --all-namespaces",
      expected: "Within five minutes, no pod should be in ImagePullBackOff.",
    };
  // CRI-O has a login for its pause image alone, which crictl's pull does not use.
  if (client === "sandbox" && runtime.name === "cri-o")
    return { command: "sudo crictl pods", expected: "New pods should become Ready." };
  const command = secrets.redact(pullCommand(before, after, secrets));
  const toFill = /\*\*\*|YOUR_/.test(command) ? "Put the real values in it first. " : "";
  const forSecret =
    client === "cri" && !after.clientLogin ? " If pods need a pull secret, put --creds USER:PASSWORD after pull." : "";
  return { command, expected: `${toFill}It should end with no error.${forSecret}` };
}
