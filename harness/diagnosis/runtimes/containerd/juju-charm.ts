// Renders the drop-in that Juju's containerd charm would write.
// The charm's proxy options override the model's juju-…-proxy keys, and CIDRs in the model's list are expanded into
// single addresses. The older http-proxy keys, or a bundle without containerd, produce no drop-in.
import { UsageError } from "../../../support/errors.js";
import { placeOf, type Placed } from "../../../formats/node-file.js";
import { expandCidrs } from "./expand-cidrs.js";
import { dropInFolder } from "./loose-files.js";

interface Application {
  name: string;
  where: string;
  isContainerd: boolean;
  options: Map<string, Placed>;
}

export interface Bundle {
  file: string;
  /** It names no charm, and only amends another. */
  overlay: boolean;
  applications: Application[];
}

export interface JujuInput {
  bundles: Bundle[];
  model: Map<string, Placed>;
}

type CharmVariable = "HTTP_PROXY" | "HTTPS_PROXY" | "NO_PROXY";
type Note = (list: "used" | "ignored" | "assumptions", note: string) => void;

interface Rendering {
  dropIn?: { content: Buffer; source: string; renderedBy: string };
  /** The model's settings, if they reach no file. */
  outside?: (Placed & { name: CharmVariable })[];
}

export const charmOptions = ["http_proxy", "https_proxy", "no_proxy", "disable-juju-proxy", "custom_registries"];
const names: CharmVariable[] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];
export const charmDropIn = `${dropInFolder}/proxy.conf`;

export function isContainerdCharm(charm: string): boolean {
  return /(^|[:/])containerd(-\d+|\.charm|\/)?$/.test(charm);
}

function modelSetting({ model }: JujuInput, prefix: "juju-" | "", name: CharmVariable): Placed | undefined {
  const setting = model.get(prefix + name.toLowerCase().replace("_", "-"));
  return setting?.value ? setting : undefined;
}

/** The options of the containerd application, with overlays applied. Undefined if the bundle has none. */
export function containerdOptions(juju: JujuInput): Map<string, Placed> | undefined {
  const bundles = juju.bundles.toSorted((a, b) => Number(a.overlay) - Number(b.overlay));
  const applications = bundles.flatMap((bundle) => bundle.applications);
  const [first, ...others] = applications.filter(({ isContainerd }) => isContainerd);
  if (!first) return undefined;
  const rival = others.find(({ name }) => name !== first.name);
  if (rival)
    throw new UsageError(
      `${rival.where}: a second containerd application, after ${first.where}. Keep only the one that the failing node runs.`,
    );
  return new Map(applications.filter(({ name }) => name === first.name).flatMap(({ options }) => [...options]));
}

function leaveOutside(why: string, juju: JujuInput, note: Note): Rendering {
  const prefix = (["juju-", ""] as const).find((start) =>
    names.slice(0, 2).some((name) => modelSetting(juju, start, name)),
  );
  if (prefix === undefined) {
    const files = [...juju.bundles, ...juju.model.values()].map(({ file }) => file);
    const hint = juju.model.size === 0 ? ". Give the output of `juju model-config` too" : "";
    note("ignored", `${[...new Set(files)].join(", ")}: no proxy is set for containerd${hint}`);
    return {};
  }
  const outside = names.flatMap((name) => {
    const setting = modelSetting(juju, prefix, name);
    return setting ? [{ name, ...setting }] : [];
  });
  for (const setting of outside) note("used", `The model's ${setting.name}, from ${placeOf(setting)}`);
  note("assumptions", `Nothing passes the model's proxy on to containerd, since ${why}.`);
  return { outside };
}

export function renderCharm(
  juju: JujuInput,
  { alreadyWritten, mostBytes, note }: { alreadyWritten: boolean; mostBytes: number; note: Note },
): Rendering {
  const options = juju.bundles.length > 0 ? containerdOptions(juju) : new Map<string, Placed>();
  if (!options) return leaveOutside("the bundle has no containerd application", juju, note);

  const disabled = /^(true|yes|on)$/i.test(options.get("disable-juju-proxy")?.value ?? "");
  const own = names.map((name) => options.get(name.toLowerCase()));
  const [http, https, noProxy] = names.map((name, index) => {
    if (own[index]?.value) return own[index];
    return disabled ? undefined : modelSetting(juju, "juju-", name);
  });
  const proxy = https ?? http;
  if (!proxy) {
    return leaveOutside(disabled ? "disable-juju-proxy is set" : "the charm reads only the juju-… keys", juju, note);
  }
  const source = placeOf(noProxy ?? proxy);
  if (alreadyWritten) {
    note("ignored", `${source}: Juju's settings, since the input has the ${charmDropIn} that the charm wrote`);
    return {};
  }

  const before = `[Service]\nEnvironment="HTTP_PROXY=${http?.value ?? ""}" "HTTPS_PROXY=${https?.value ?? ""}" "NO_PROXY=`;
  const content =
    noProxy && noProxy !== own[2]
      ? expandCidrs(noProxy, { before, after: '"\n' }, mostBytes)
      : Buffer.from(`${before}${noProxy?.value ?? ""}"\n`);
  for (const [index, setting] of [http, https, noProxy].entries()) {
    if (setting) note("used", `${names[index]}, from ${placeOf(setting)}`);
  }
  if (juju.bundles.length === 0)
    note("assumptions", "No bundle was given: the containerd charm is assumed to be deployed, with no options.");
  if (juju.model.size === 0) note("assumptions", "No model config was given: the model is assumed to set no proxy.");
  note(
    "assumptions",
    `The charm writes ${charmDropIn} as it did in 2019: its options override the model's key by key, and the model's CIDRs become single addresses.`,
  );
  return { dropIn: { content, source, renderedBy: "Juju's containerd charm" } };
}
