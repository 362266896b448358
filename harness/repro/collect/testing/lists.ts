// The lists at the top of bin/collect.sh, made from the tables that `repro` reads a node by.
import { expandSpecifiers } from "../../../formats/systemd/specifiers.js";
import { newestSystemd } from "../../../formats/systemd/unit-environment.js";
import { configKeys, hostsKeys } from "../../../runtimes/containerd/allowed-keys.js";
import { usualPlaces } from "../../../runtimes/repro.js";
import { fixedNames } from "../../sanitize/toml-keys.js";

/** How the script masks a file in each role. The other roles are units and environment files. */
const kinds = {
  "containerd-config": "toml",
  "hosts-toml": "toml",
  certificate: "certificate",
  "etc-hosts": "etc-hosts",
  profile: "profile",
};

/** `repro` reads these only when a file names them, but whoever opens the archive may need them. */
const furtherPlaces = [
  { role: "drop-in", pattern: "/etc/systemd/system/containerd.service.d/.[!.]*" },
  ...["/etc", "/usr/local/lib", "/usr/lib", "/lib"].flatMap((top) =>
    ["k3s", "rke2"].map((name) => ({ role: "other-unit", pattern: `${top}/systemd/system/${name}*.service` })),
  ),
  { role: "containerd-config", pattern: "/etc/containerd/conf.d/*.toml" },
  { role: "hosts-toml", pattern: "/var/snap/microk8s/current/args/certs.d/*/*.toml" },
  { role: "certificate", pattern: "/var/snap/microk8s/current/args/certs.d/*/*.crt" },
];

function places() {
  return [...usualPlaces(), ...furtherPlaces].map(({ role, ifProxy, pattern }) => {
    // A drop-in for every service can name an environment file, or reset one.
    const when = ifProxy && role !== "drop-in" ? "if-proxy" : "always";
    return `${(kinds[role] ?? "variables").padEnd(12)}${when.padEnd(9)}${pattern}`;
  });
}

function tomlSettings() {
  const isLogin = (key) => key.includes("auth") || key.includes("auths");
  const keys = fixedNames([...configKeys, ...hostsKeys]).filter((key) => !isLogin(key));
  return [...new Set(keys.map((key) => (key[0] === "plugins" ? key.with(1, "*") : key).join(".")))];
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
  const lists = { places: places(), toml_settings: tomlSettings(), specifiers: specifiers() };
  return script.replace(/^(\w+)='\n[^']*'$/gm, (_, name) => `${name}='\n${lists[name].join("\n")}\n'`);
}
