// Renders the drop-in that Juju's containerd charm would write.
import type { OutsideSetting } from "../../customer.js";
import { dropInFolder } from "../node/places.js";
import type { Intake } from "../intake.js";
import { expandCidrs } from "./expand-cidrs.js";
import { placeOf, type Setting } from "./form.js";

interface Application {
  name: string;
  where: string;
  isContainerd: boolean;
  options: Map<string, Setting>;
}

export interface Bundle {
  file: string;
  /** It names no charm, and only amends another. */
  overlay: boolean;
  applications: Application[];
}

export interface JujuInput {
  bundles: Bundle[];
  model: Map<string, Setting>;
}

type Name = OutsideSetting["name"];

export const charmOptions = ["http_proxy", "https_proxy", "no_proxy", "disable-juju-proxy"];
const names: Name[] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];
const path = `${dropInFolder}/proxy.conf`;

function modelSetting({ model }: JujuInput, prefix: "juju-" | "", name: Name): Setting | undefined {
  const setting = model.get(prefix + name.toLowerCase().replace("_", "-"));
  return setting?.value ? setting : undefined;
}

/** The options of the containerd application, with overlays applied. Undefined if the bundle has none. */
function containerdOptions(intake: Intake): Map<string, Setting> | undefined {
  const bundles = intake.juju.bundles.toSorted((a, b) => Number(a.overlay) - Number(b.overlay));
  const applications = bundles.flatMap((bundle) => bundle.applications);
  const [first, ...others] = applications.filter(({ isContainerd }) => isContainerd);
  if (!first) return undefined;
  const rival = others.find(({ name }) => name !== first.name);
  if (rival)
    intake.problem(rival.where, `a second containerd application, after ${first.where}. Keep the failing node's.`);
  return new Map(applications.filter(({ name }) => name === first.name).flatMap(({ options }) => [...options]));
}

function leaveOutside(why: string, intake: Intake): void {
  const prefix = (["juju-", ""] as const).find((start) =>
    names.slice(0, 2).some((name) => modelSetting(intake.juju, start, name)),
  );
  if (prefix === undefined) {
    const files = [...intake.juju.bundles, ...intake.juju.model.values()].map(({ file }) => file);
    const hint = intake.juju.model.size === 0 ? ". Give the output of `juju model-config` too" : "";
    return intake.note("ignored", `${[...new Set(files)].join(", ")}: no proxy is set for containerd${hint}`);
  }
  for (const name of names) {
    const setting = modelSetting(intake.juju, prefix, name);
    if (!setting) continue;
    intake.customer.outsideSettings.push({ name, ...setting });
    intake.note("used", `The model's ${name}, from ${placeOf(setting)}`);
  }
  intake.note("assumptions", `Nothing renders the model's proxy for containerd, since ${why}.`);
}

export function renderCharm(intake: Intake): void {
  const { juju } = intake;
  if (juju.bundles.length === 0 && juju.model.size === 0) return;
  const options = juju.bundles.length > 0 ? containerdOptions(intake) : new Map<string, Setting>();
  if (!options) return leaveOutside("the bundle has no containerd application", intake);

  const disabled = /^(true|yes|on)$/i.test(options.get("disable-juju-proxy")?.value ?? "");
  const own = names.map((name) => options.get(name.toLowerCase()));
  const [http, https, noProxy] = names.map((name, index) => {
    if (own[index]?.value) return own[index];
    return disabled ? undefined : modelSetting(juju, "juju-", name);
  });
  const proxy = https ?? http;
  if (!proxy) {
    return leaveOutside(disabled ? "disable-juju-proxy is set" : "the charm reads only the juju-… keys", intake);
  }
  const source = placeOf(noProxy ?? proxy);
  if (intake.roots.some((root) => root.glob(path).length > 0)) {
    return intake.note("ignored", `${source}: Juju's settings, since the input has the ${path} that the charm wrote`);
  }

  const before = `[Service]\nEnvironment="HTTP_PROXY=${http?.value ?? ""}" "HTTPS_PROXY=${https?.value ?? ""}" "NO_PROXY=`;
  const content =
    noProxy && noProxy !== own[2]
      ? expandCidrs(noProxy, { before, after: '"\n' }, intake.limits)
      : Buffer.from(`${before}${noProxy?.value ?? ""}"\n`);
  intake.add({ path, role: "drop-in", content, source, renderedBy: "Juju's containerd charm" });
  for (const [index, setting] of [http, https, noProxy].entries()) {
    if (setting) intake.note("used", `${names[index]}, from ${placeOf(setting)}`);
  }
  if (juju.bundles.length === 0)
    intake.note("assumptions", "No bundle was given: the containerd charm is taken to be deployed, with no options.");
  if (juju.model.size === 0)
    intake.note("assumptions", "No model config was given: the model is taken to set no proxy.");
  intake.note(
    "assumptions",
    `The charm writes ${path} as it did in 2019: its options override the model's key by key, and the model's CIDRs become single addresses.`,
  );
}
