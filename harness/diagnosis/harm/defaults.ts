import type { SettingValue } from "./config-formats.js";

/** By the last name of a key, in any runtime's config. */
const defaults: [names: RegExp, value: string][] = [
  [/^(insecure|(insecure_)?skip_verify|override_path|blocked|mirror-by-digest-only)$/, "false"],
  [/^((ca|cert|key)_file|username|password|auth|identitytoken)$/, ""],
];

/** Whether a registry's only mirror is itself. That changes nothing, unless it keeps the registry from a mirror for `*`. */
function isOwnEndpoint(setting: SettingValue, all: readonly SettingValue[]): boolean {
  const [table, registry = "", key] = setting.path.slice(-3);
  if (table !== "mirrors" || key !== "endpoint" || /^(localhost|127\.|\[::1\])/.test(registry)) return false;
  const endpoints = all.filter(({ path }) => path.at(-1) === key && [registry, "*"].includes(path.at(-2)!));
  const host = registry === "docker.io" ? "registry-1.docker.io" : registry;
  return endpoints.length === 1 && setting.value.replace(/\/(v2\/?)?$/, "") === `https://${host}`;
}

/** Whether the runtime does the same without this setting. `all` are those of its file. */
export function statesDefault(setting: SettingValue, all: readonly SettingValue[]): boolean {
  const name = setting.path.at(-1) ?? "";
  return defaults.some(([names, value]) => names.test(name) && setting.value === value) || isOwnEndpoint(setting, all);
}
