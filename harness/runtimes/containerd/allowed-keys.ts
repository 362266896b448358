import { criPlugins } from "./config.js";

/** A setting's path. `*` stands for any registry or URL, and `header` for any name of an HTTP header. */
export type KeyPattern = readonly string[];

const anyHost = "*";
const anyHeader = "<header>";

const under = (prefix: KeyPattern, keys: readonly string[]): KeyPattern[] =>
  keys.map((key) => [...prefix, ...key.split(".")]);

const login = ["username", "password", "auth", "identitytoken"];
const criKeys = [
  "sandbox_image",
  "pinned_images.sandbox",
  "image_pull_progress_timeout",
  "max_concurrent_downloads",
  "use_local_image_pull",
  "registry.config_path",
  `registry.headers.${anyHeader}`,
  "registry.mirrors.*.endpoint",
  "registry.configs.*.tls.ca_file",
  "registry.configs.*.tls.insecure_skip_verify",
  ...login.flatMap((key) => [`registry.configs.*.auth.${key}`, `registry.auths.*.${key}`]),
];

export const configKeys: KeyPattern[] = [
  ["version"],
  ["imports"],
  ["disabled_plugins"],
  ["plugins", "io.containerd.transfer.v1.local", "config_path"],
  ...criPlugins.flatMap((plugin) => under(["plugins", plugin], criKeys)),
];

const hostKeys = ["capabilities", "ca", "skip_verify", "override_path", "dial_timeout", `header.${anyHeader}`];
export const hostsKeys: KeyPattern[] = [["server"], ...under([], hostKeys), ...under(["host", anyHost], hostKeys)];

/** Old TOML parsers end a key at a bracket, a `#` or a `=`, even inside quotes. */
function partMatches(pattern: string | undefined, part: string): boolean {
  if (pattern === anyHost) return /^[\w.:*@/~+-]+$/.test(part);
  return pattern === anyHeader ? /^[\w-]+$/.test(part) : pattern === part;
}

/** Whether a path is that of an allowed setting, or of a table on the way to one. */
export function placeOf(path: readonly string[], keys: readonly KeyPattern[]): "setting" | "table" | undefined {
  const found = keys.find((key) => path.length > 0 && path.every((part, at) => partMatches(key[at], part)));
  return found && (found.length === path.length ? "setting" : "table");
}

/** The same, without the settings whose name the author chooses. */
export function fixedNames(keys: readonly KeyPattern[]): KeyPattern[] {
  return keys.filter((key) => !key.includes(anyHeader));
}
