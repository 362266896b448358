import type { Runtime } from "../runtime.js";
import { configPath, configWithVariables } from "./containers-conf.js";
import { killCommand, listContainers, storedImages, runCommand } from "./store.js";

/** It has no daemon: each command fetches for itself. */
export const podman: Runtime = {
  name: "podman",
  packages: ["podman"],
  version: ["podman", "--version"],
  // The node's storage.conf chooses vfs, which needs no tmpfs.
  dataFolders: [],
  storeOnRoot: "/var/lib/containers",
  defaultClient: "podman",
  proxyFile: (variables) => ({ path: configPath, content: configWithVariables(variables) }),
  configPath,
  store: { images: storedImages, containers: listContainers, runCommand, killCommand },
  chatter: [],
  errors: {
    "config-invalid": /decode configuration \/|loading (drop-in )?registries configuration|\btoml: |\(last key parsed /,
    "short-name":
      /did not resolve to an alias|short-name resolution enforced|short name mode is enforcing|is a short name and no search|unqualified image, add at least one in either/,
    "policy-rejected": /Source image rejected: /,
    "registry-blocked": /registry \S+ is blocked in /,
  },
};
