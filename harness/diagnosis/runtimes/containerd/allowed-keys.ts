import { anyHeader, anyHost, type KeyPattern } from "../../sanitize/toml-keys.js";
import { criPlugins } from "./config.js";

const under = (prefix: KeyPattern, keys: readonly string[]): KeyPattern[] =>
  keys.map((key) => [...prefix, ...key.split(".")]);

export const loginKeys = ["username", "password", "auth", "identitytoken"];
const criKeys = [
  "sandbox_image",
  "pinned_images.sandbox",
  "image_pull_progress_timeout",
  "max_concurrent_downloads",
  "use_local_image_pull",
  "concurrent_layer_fetch_buffer",
  // From 2.1 each of these can make CRI pull without the transfer service, which reads config_path in another way.
  "image_pull_with_sync_fs",
  ...["discard_unpacked_layers", "disable_snapshot_annotations"].flatMap((key) => [key, `containerd.${key}`]),
  // Guides have people append this table to a file that has it already, and containerd then does not start.
  "containerd.runtimes.runc.options.SystemdCgroup",
  "registry.config_path",
  `registry.headers.${anyHeader}`,
  "registry.mirrors.*.endpoint",
  "registry.configs.*.tls.ca_file",
  "registry.configs.*.tls.insecure_skip_verify",
  ...loginKeys.flatMap((key) => [`registry.configs.*.auth.${key}`, `registry.auths.*.${key}`]),
];

export const configKeys: KeyPattern[] = [
  ["version"],
  ["imports"],
  ["disabled_plugins"],
  ...under(
    ["plugins", "io.containerd.transfer.v1.local"],
    [
      "config_path",
      "max_concurrent_downloads",
      "max_concurrent_unpacks",
      "concurrent_layer_fetch_buffer",
      "check_platform_supported",
    ],
  ),
  ...criPlugins.flatMap((plugin) => under(["plugins", plugin], criKeys)),
];

const hostKeys = ["capabilities", "ca", "skip_verify", "override_path", "dial_timeout", `header.${anyHeader}`];
export const hostsKeys: KeyPattern[] = [["server"], ...under([], hostKeys), ...under(["host", anyHost], hostKeys)];
