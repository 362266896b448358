import type { Service } from "../../customer.js";
import { places, under, type Places } from "../../places.js";

export const dockerService: Service = { name: "docker", unit: "docker.service" };
export const configPath = "/etc/docker/daemon.json";
export const certificatesFolder = "/etc/docker/certs.d";

const homes = ["/root", "/home/*"];
export const clientConfigs = under(homes, ".docker/config.json");

/** Dockers that read none of the usual files, and the files by which each is known. */
export const otherDockers = [
  {
    name: "Docker's snap",
    inLog: /snap[./]docker\b|docker\.dockerd/,
    signs: under(["/etc/systemd/system"], "snap.docker.dockerd.service", "snap.docker.dockerd.service.d/*"),
    dropIns: "/etc/systemd/system/snap.docker.dockerd.service.d",
    config: "/var/snap/docker/current/config/daemon.json",
  },
  {
    name: "rootless Docker",
    inLog: /dockerd-rootless|\/run\/user\/\d+\/docker|\.config\/docker\//,
    signs: under(homes, ".config/systemd/user/docker.service", ".config/systemd/user/docker.service.d/*"),
    dropIns: "~/.config/systemd/user/docker.service.d",
    config: "~/.config/docker/daemon.json",
  },
];

const certificateFolders = ["/etc/docker/cert*.d", "/etc/docker/cert*.d/*", "/etc/docker/certs/*"];

export const dockerPlaces: Places = {
  usual: [
    ...places("daemon-json", [configPath]),
    ...places("hosts-toml", [`${certificatesFolder}/*/hosts.toml`]),
    ...places("certificate", under(certificateFolders, "*.crt", "*.cert", "*.cer", "*.pem")),
    ...places("client-config", clientConfigs),
    ...places(
      "other-unit",
      otherDockers.flatMap(({ signs }) => signs),
    ),
  ],
  dataFolders: ["/etc/docker"],
};
