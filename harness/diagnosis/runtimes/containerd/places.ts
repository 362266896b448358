import { places, under, type Places } from "../../places.js";
import { configPath, dockersHostsFolder, hostsFolder } from "../../../runtimes/containerd/paths.js";

export const containerdPlaces: Places = {
  usual: [
    ...places("containerd-config", [configPath]),
    ...places("hosts-toml", [`${hostsFolder}/*/*.toml`, `${dockersHostsFolder}/*/hosts.toml`]),
    ...places("certificate", under([hostsFolder, dockersHostsFolder], "*/*.crt")),
  ],
  dataFolders: ["/etc/containerd", "/etc/docker"],
};
