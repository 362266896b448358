// The part of a fix that changes how the image is asked for.
import { isDeepStrictEqual } from "node:util";
import { listed } from "../../evidence/listed.js";
import { parseReference } from "../../formats/image-reference.js";
import { mask } from "../../formats/secrets/place.js";
import { clientShellVariables } from "../login-shell.js";
import type { Setup } from "../setup.js";
import type { FixStep } from "./step.js";

function loginWords({ client, runtime }: Setup, registry: string): string {
  switch (client) {
    case "ctr":
      return `Give ctr credentials for ${registry} with its --user flag. It does not read those in config.toml or in Docker's files.`;
    case "unit":
      return `Run podman login --authfile /root/.config/containers/auth.json ${registry}. That file outlasts a reboot, and root's units read it.`;
    case "cri":
      return `Put credentials for ${registry} in a Secret that the pod's imagePullSecrets names. With crictl, use the --creds flag.${runtime.name === "cri-o" ? " CRI-O does not use what podman login saves." : ""}`;
    default:
      return `Run ${client} login ${registry} as the user who pulls. Under sudo that is root.`;
  }
}

/** A list that grows is told by what it gains, since its present entries may be masked. */
function changedVariables(before: Setup, after: Setup): Record<string, string> {
  const present = clientShellVariables(before);
  const changed = Object.entries(after.clientEnv).filter(([name, value]) => before.clientEnv[name] !== value);
  return Object.fromEntries(
    changed.map(([name, value]) => {
      const old = present[name];
      if (old && value.startsWith(`${old},`)) return [name, `$${name}${value.slice(old.length)}`];
      return [name, value.replace(/(\/\/[^:]*:).*@/s, `$1${mask}@`)];
    }),
  );
}

export function pullSteps(before: Setup, after: Setup): FixStep[] {
  const { client, clientArgs: args, clientShell: shell } = after;
  const program = client === "cri" ? "crictl" : client;
  const variables = changedVariables(before, after);
  const assignments = Object.entries(variables).map((pair) => pair.join("="));
  const flags = args.filter((arg, at) => [arg, args[at + 1] ?? arg].some((one) => isNew(one, arg)));
  const [wantsLogin] = Object.entries(after.network.registries ?? {}).find(([, { login }]) => login) ?? [];
  // A pause image's credentials go in the runtime's files, so the client is given none.
  const login =
    client === "sandbox" || isDeepStrictEqual(before.clientLogin, after.clientLogin)
      ? undefined
      : (wantsLogin ?? parseReference(after.image).registry);

  /** A flag whose value is new is named with it. */
  function isNew(word: string, flag: string): boolean {
    return !before.clientArgs.includes(word) && (word === flag || (flag.startsWith("-") && !word.startsWith("-")));
  }

  const ways = [
    ...(assignments.length > 0 ? [`${listed(assignments)} in its own environment`] : []),
    ...(shell === before.clientShell ? [] : [shell]),
  ];
  const words = [
    client !== before.client && client !== "sandbox" && `Pull with ${program}, in place of ${before.client}.`,
    flags.length > 0 && `Give ${program} ${flags.join(" ")}.`,
    ways.length > 0 && `Run ${program} with ${ways.join(", and with ")}.`,
    before.shortName !== after.shortName && `Write the image's name in full, as ${after.image} if it comes from there.`,
    login && loginWords(after, login),
  ].filter(Boolean);
  if (words.length === 0) return [];
  const image = after.shortName ?? after.image;
  return [{ do: "pull", client, image, args, variables, shell, login, words: words.join(" "), commands: [] }];
}
