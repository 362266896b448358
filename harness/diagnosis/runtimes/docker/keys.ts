// The keys of daemon.json that affect a pull, and the flags that stand for keys.
import { intendedVariable, type ProxyVariable } from "../../../formats/proxy-variables.js";
import { isTypo } from "../../match/compare-words.js";
import { isProxyName } from "../../sanitize/proxy-names.js";

export type ListKey = "insecure-registries" | "registry-mirrors";
export const listKeys: ListKey[] = ["insecure-registries", "registry-mirrors"];

/** These keys stand under `proxies` in daemon.json. */
export const proxyKeys: Partial<Record<ProxyVariable, string>> = {
  HTTP_PROXY: "http-proxy",
  HTTPS_PROXY: "https-proxy",
  NO_PROXY: "no-proxy",
};

export const pullFlags: Record<string, string> = {
  "insecure-registries": "--insecure-registry",
  "registry-mirrors": "--registry-mirror",
  ...Object.fromEntries(Object.values(proxyKeys).map((key) => [key, `--${key}`])),
};

/** Flags that people also set in the file. The lab gives each with this harmless value, and never with the customer's. */
export const otherFlags: Record<string, { flag: string; short?: string; inLab: string }> = {
  hosts: { flag: "--host", short: "-H", inLab: "fd://" },
  debug: { flag: "--debug", short: "-D", inLab: "false" },
  "log-level": { flag: "--log-level", short: "-l", inLab: "info" },
  "log-driver": { flag: "--log-driver", inLab: "json-file" },
  "log-opts": { flag: "--log-opt", inLab: "max-size=1m" },
  "data-root": { flag: "--data-root", inLab: "/var/lib/docker" },
  "storage-driver": { flag: "--storage-driver", short: "-s", inLab: "vfs" },
  "exec-opts": { flag: "--exec-opt", inLab: "native.cgroupdriver=systemd" },
  "live-restore": { flag: "--live-restore", inLab: "false" },
  "selinux-enabled": { flag: "--selinux-enabled", inLab: "false" },
  labels: { flag: "--label", inLab: "lab=1" },
  dns: { flag: "--dns", inLab: "127.0.0.1" },
};

/** The key that affects a pull which this one stands for, however it is spelt. */
export function keyMeantBy(key: string): string | undefined {
  if (/^prox(y|ys|ies)$/i.test(key)) return "proxies";
  const variable = isProxyName(key) ? intendedVariable(key) : undefined;
  return variable ? proxyKeys[variable] : listKeys.find((one) => isTypo(key, one));
}
