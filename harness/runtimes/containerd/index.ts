import { environmentDropIn } from "../../formats/systemd/environment-drop-in.js";
import type { Runtime } from "../runtime.js";
import { completeImages, holdsPartialDownload, killCommand, listTasks, runCommand } from "./ctr.js";
import { configPath, containerdService, hostsFolder } from "./paths.js";
import { chatter, errors, sandboxImageFailure, sandboxStartFailure } from "./wordings.js";

const { name, unit } = containerdService;
const socket = "/run/containerd/containerd.sock";

export const containerd: Runtime = {
  name,
  packages: ["containerd"],
  version: ["containerd", "--version"],
  daemon: { unit, socket },
  firstStartCanWait: true,
  dataFolders: ["/var/lib/containerd"],
  defaultClient: "cri",
  proxyFile: (variables) => ({
    path: `/etc/systemd/system/${unit}.d/proxy.conf`,
    content: environmentDropIn(variables),
  }),
  configPath,
  hostsPath: (registry) => `${hostsFolder}/${registry}/hosts.toml`,
  cri: { socket, sandboxImageFailure, sandboxStartFailure, holdsPartialDownload },
  store: { images: completeImages, containers: listTasks, runCommand, killCommand },
  chatter,
  errors,
};
