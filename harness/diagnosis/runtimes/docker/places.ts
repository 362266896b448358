import type { RuntimeService } from "../../customer.js";
import { homes, places, under, type Places } from "../../places.js";

export const dockerService: RuntimeService = { name: "docker", unit: "docker.service" };
export const configPath = "/etc/docker/daemon.json";
export const certificatesFolder = "/etc/docker/certs.d";

export const clientConfigs = under(homes, ".docker/config.json");

export const dockerPlaces: Places = {
  usual: [
    ...places("daemon-json", [configPath]),
    ...places("hosts-toml", [`${certificatesFolder}/*/hosts.toml`]),
    ...places("certificate", under([certificatesFolder], "*/*.crt", "*/*.cert")),
    ...places("client-config", clientConfigs),
  ],
  dataFolders: ["/etc/docker"],
};
