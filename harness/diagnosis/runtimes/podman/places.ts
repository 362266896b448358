import { homes, places, under, type Place, type Places } from "../../places.js";

export const podmanService = { name: "podman", unit: "podman.service" };

export const systemFolder = "/etc/containers";
export const vendorFolder = "/usr/share/containers";
const usersFolders = under(homes, ".config/containers");
export const quadletFolders = [`${systemFolder}/systemd`, `${vendorFolder}/systemd`];
export const quadletPatterns = under(quadletFolders, "*.container", "*.image", "*.kube");

/** A CA is collected from more places than podman reads, since its place may be the fault. */
const certificateNames = ["*", "*/*", "*/*/*"].flatMap((name) => ["crt", "pem", "cer"].map((end) => `${name}.${end}`));

function placesIn(folders: string[]): Place[] {
  return [
    ...places("registries-conf", under(folders, "registries.conf", "registries.conf.d/*")),
    ...places("containers-conf", under(folders, "containers.conf", "containers.conf.d/*.conf")),
    ...places("signature-policy", under(folders, "policy.json")),
    ...places("certificate", under(under(folders, "certs.d"), ...certificateNames)),
  ];
}

/** The places of the library by which both podman and CRI-O pull. */
export const sharedPlaces: Places = {
  usual: [...placesIn([systemFolder]), ...places("certificate", ["/etc/docker/certs.d/*/*.crt"])],
  dataFolders: under([systemFolder], "certs.d"),
};

const placesOfPodman6 = places("registries-conf", [
  ...under([vendorFolder], "registries.conf", "registries.conf.d/*.conf"),
  ...under([systemFolder, vendorFolder], "registries.root*.conf.d/*.conf"),
]);

export const podmanPlaces: Places = {
  usual: [...sharedPlaces.usual, ...placesIn(usersFolders), ...placesOfPodman6, ...places("quadlet", quadletPatterns)],
  dataFolders: [...sharedPlaces.dataFolders, ...under(usersFolders, "certs.d")],
};
