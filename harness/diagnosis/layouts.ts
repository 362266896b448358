// Nodes that keep a runtime's files elsewhere, and that the lab cannot rebuild. Such a node is read with its own paths
// and the usual ones swapped, so that every check applies to it, and the answer swaps them back.
import { configPath as containerdConfig } from "../runtimes/containerd/paths.js";
import type { Layout, RuntimeService } from "./customer.js";
import { homes, places, placesIfProxy, type Place } from "./places.js";

export const machineConfigPath = "/system/state/config.yaml";

const [systemUnits, userUnits] = ["/etc/systemd/system/", "~/.config/systemd/user/"];
const usersVariables = ["/etc/environment", "~/.config/environment.d/*.conf"];
const snapUnit = `${systemUnits}snap.docker.dockerd.service`;

export const layouts: Layout[] = [
  {
    name: "Docker's snap",
    runtime: "docker",
    swaps: [
      [`${systemUnits}docker.service`, snapUnit],
      ["/etc/docker/daemon.json", "/var/snap/docker/current/config/daemon.json"],
    ],
    signs: [snapUnit, `${snapUnit}.d/*`, "/var/snap/docker/current/config/daemon.json"],
    inLog: /snap[./]docker\b|docker\.dockerd/,
    environmentFiles: ["/etc/environment"],
    howToMend: "After a change, run: sudo systemctl daemon-reload && sudo snap restart docker",
    check: "sudo snap logs docker",
  },
  {
    name: "rootless Docker",
    runtime: "docker",
    swaps: [
      [`${systemUnits}docker.service`, `${userUnits}docker.service`],
      ["/etc/docker/", "~/.config/docker/"],
    ],
    signs: [`${userUnits}docker.service`, `${userUnits}docker.service.d/*`, "~/.config/docker/daemon.json"],
    inLog: /dockerd-rootless|\/run\/user\/\d+\/docker|\.config\/docker\//,
    environmentFiles: usersVariables,
    howToMend: "After a change, run as that user: systemctl --user daemon-reload && systemctl --user restart docker",
    check: "journalctl --user --lines=20 --unit docker",
  },
  {
    name: "rootless podman in a user's service",
    runtime: "podman",
    swaps: [
      [systemUnits, userUnits],
      ["/etc/containers/systemd/", "~/.config/containers/systemd/"],
    ],
    signs: [`${userUnits}container-*.service`, `${userUnits}podman*.d/*`, "~/.config/containers/systemd/*.container"],
    environmentFiles: usersVariables,
    howToMend: "After a change, run systemctl --user daemon-reload as that user, and restart the service with --user.",
    check: "journalctl --user --lines=20",
  },
  {
    name: "Talos",
    runtime: "containerd",
    swaps: [[containerdConfig, "/etc/cri/containerd.toml"]],
    signs: ["/etc/cri/containerd.toml", "/etc/cri/conf.d/*", "/etc/cri/conf.d/hosts/*/*", machineConfigPath],
    writesItsFiles: true,
    howToMend:
      "Talos writes its files from the machine config. Change machine.registries or machine.env there, with talosctl edit machineconfig. A mirror's overridePath is containerd's override_path.",
    check: "talosctl logs cri --tail 20",
  },
];

export function inAnyHome(patterns: string[]): string[] {
  return [...new Set(homes.flatMap((home) => patterns.map((pattern) => pattern.replace("~", home))))];
}

/** For `collect`, which cannot run on Talos. */
export const layoutPlaces: Place[] = [
  ...places("other-unit", inAnyHome([snapUnit, `${snapUnit}.d/*`])),
  ...places(
    "other-unit",
    inAnyHome(["docker.service", "container-*.service", "docker.service.d/*"].map((name) => userUnits + name)),
  ),
  ...placesIfProxy("other-unit", inAnyHome([`${userUnits}*.d/*`, "~/.config/environment.d/*.conf"])),
  ...places("quadlet", inAnyHome(["~/.config/containers/systemd/*.container"])),
  ...places("daemon-json", inAnyHome(["~/.config/docker/daemon.json", "/var/snap/docker/current/config/daemon.json"])),
];

/** Turns the usual paths in a text into the node's own, and the reverse. */
export function swapped(text: string, { layout }: Pick<RuntimeService, "layout">): string {
  if (!layout) return text;
  const other = new Map(layout.swaps.flatMap(([usual, own]) => [[usual, own] as const, [own, usual] as const]));
  const starts = [...other.keys()].map((start) => start.replace(/[^\w/]/g, "\\$&"));
  return text.replace(new RegExp(starts.join("|"), "g"), (start) => other.get(start)!);
}
