// The lists at the top of bin/collect.sh, made from the tables that `repro` reads a node by.
import { unitFolders } from "../../../formats/systemd/load-order.js";
import { expandSpecifiers } from "../../../formats/systemd/specifiers.js";
import { newestSystemd } from "../../../formats/systemd/unit-environment.js";
import { configKeys, hostsKeys } from "../../runtimes/containerd/allowed-keys.js";
import { allowedKeys as crioKeys } from "../../runtimes/cri-o/config.js";
import { containersKeys, registriesKeys } from "../../runtimes/podman/allowed-keys.js";
import { harmlessInConfig } from "../../runtimes/containerd/harmless.js";
import { harmlessInContainers, harmlessInCrio, harmlessInRegistries } from "../../runtimes/podman/harmless.js";
import { runtimeModels, usualPlaces } from "../../runtimes/index.js";
import { holdingsByRole } from "../../customer.js";
import { factKeys } from "../../cluster/facts.js";
import { factFiles } from "../../facts/facts.js";
import { kubeletUnit } from "../../cluster/places.js";
import { places, servicePlaces, under, unitStem } from "../../places.js";
import { unitsOf } from "../../runtimes/model.js";
import { fixedNames } from "../../sanitize/toml-keys.js";

/** How the script masks a file in each role. The other roles are units and environment files. */
const kinds = {
  ...holdingsByRole,
  "signature-policy": "json",
  "etc-hosts": "etc-hosts",
  profile: "profile",
};

function maskingOf({ role, pattern }) {
  if (role !== "cluster") return kinds[role] ?? "variables";
  if (pattern.includes("/manifests/")) return "manifest";
  if (/(\.conf|kubeconfig)$/.test(pattern)) return "kubeconfig";
  if (pattern.includes("/args/")) return "flags";
  return pattern.endsWith(".yaml") ? "yaml" : "variables";
}

const microk8sArgs = "/var/snap/microk8s/current/args";

/** `repro` reads these only when a file names them, but whoever opens the archive may need them. */
const furtherPlaces = [
  ...places("drop-in", ["/etc/systemd/system/<unit>.service.d/.[!.]*"]),
  ...places("containerd-config", ["/etc/containerd/conf.d/*.toml"]),
  ...places("cluster", under([microk8sArgs], "containerd", "kubelet", "kube-apiserver", "kube-proxy")),
];

const units = [...runtimeModels.flatMap(unitsOf), kubeletUnit];

/** One line stands for those that differ only in the unit, its folder, the user or a certificate's ending. */
function placeLines() {
  const ofUnits = new Set(units.flatMap(servicePlaces).map(({ pattern }) => pattern));
  const others = [...usualPlaces(), ...furtherPlaces].filter(({ pattern }) => !ofUnits.has(pattern));
  // The first line that matches a file decides how it is masked.
  const all = [...servicePlaces("<unit>.service"), ...others];
  const patterns = new Set(all.map(({ pattern }) => pattern));
  const lines = all.map((place) => {
    const folder = unitFolders.find((one) => place.pattern.startsWith(`${one}/`));
    const rest = place.pattern.slice(folder?.length);
    const inEach = folder && unitFolders.every((one) => patterns.has(one + rest));
    const when = place.ifProxy ? "if-proxy" : "always";
    const pattern = (inEach ? `<unit_folder>${rest}` : place.pattern)
      .replace(/^(\/root|\/home\/\*)\//, "<home>/")
      .replace(/\.(crt|cert|cer|pem)$/, ".<crt>");
    return `${maskingOf(place).padEnd(12)}${when.padEnd(9)}${pattern}`;
  });
  const ofFacts = Object.values(factFiles).flatMap(({ masking, paths }) =>
    paths.map((path) => `${masking.padEnd(12)}always   ${path}`),
  );
  return [...new Set(lines), ...ofFacts];
}

function tomlSettings() {
  const isLogin = (key) => key.includes("auth") || key.includes("auths");
  const keys = fixedNames([...configKeys, ...hostsKeys]).filter((key) => !isLogin(key));
  const containerds = keys.map((key) => (key[0] === "plugins" ? key.with(1, "*") : key).join("."));
  // In any table, since the wrong one is often the fault.
  const anywhere = ["ca_file", "cert_file", "key_file", "endpoint", "endpoints"].map((key) => `plugins.*.${key}`);
  // The lab needs the values of the commonest slips to prove their fixes.
  const slips = ["config_path", "plugins.*.config-path", "ca_file", "host.*.ca_file", "registr*.location"];
  const exact = containerds.filter((key) => !/\.((ca|cert|key)_file|endpoint)$/.test(key));
  const others = [...registriesKeys, ...containersKeys, ...crioKeys].map((key) =>
    key.filter((name) => name !== "[]").join("."),
  );
  const judged = [harmlessInConfig, harmlessInRegistries, harmlessInContainers, harmlessInCrio].flatMap(
    (list) => list.judgedByValue,
  );
  return [...new Set([...exact, "client", "host.*.client", ...anywhere, ...slips, ...others, ...judged])];
}

/** Those of Docker, podman, registries.yaml, k3s's and RKE2's config, and Kubernetes' files. */
function keysAndFlags() {
  return [
    ["insecure*", "reg*mirror*", "hosts"],
    ["tls-verify", "cert-dir", "type"],
    ["endpoint", "endpoints", "rewrite.*", "ca_file", "cert_file", "key_file"],
    ["private-registry", "data-dir", "container-runtime-endpoint"],
    ["storage-driver", "snapshotter", "max-download-attempts", "currentContext"],
    ["apiVersion", "kind", "providers.name", "providers.matchImages"],
    ...Object.values(factKeys),
  ].map((names) => names.join(" "));
}

/** Those that mean the same for every unit. */
function specifiers() {
  const meaning = (specifier, unit) => expandSpecifiers(specifier, unit, newestSystemd);
  const pairs = [..."%ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"]
    .map((letter) => [`%${letter}`, meaning(`%${letter}`, "a@b.service")])
    .filter(([specifier, value]) => value && value !== specifier && value === meaning(specifier, "c@d.service"));
  return [pairs.map((pair) => pair.join(" ")).join("   ")];
}

export function withFreshLists(script) {
  const lists = {
    units: units.map(unitStem),
    unit_folders: unitFolders,
    places: placeLines(),
    toml_settings: tomlSettings(),
    keys_and_flags: keysAndFlags(),
    specifiers: specifiers(),
  };
  return script.replace(/^(\w+)='\n[^']*'$/gm, (_, name) => `${name}='\n${lists[name].join("\n")}\n'`);
}
