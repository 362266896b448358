import { places, under, type Places } from "../../places.js";
import { sharedPlaces, systemFolder } from "../podman/places.js";

export const crioService = { name: "cri-o", unit: "crio.service" };

export const crioFolder = "/etc/crio";
export const configPath = `${crioFolder}/crio.conf`;
export const sharedPolicyPath = `${systemFolder}/policy.json`;

export const crioPlaces: Places = {
  usual: [
    ...places("crio-config", under([crioFolder], "crio.conf", "crio.conf.d/*")),
    ...places("signature-policy", [`${crioFolder}/policy.json`]),
    ...sharedPlaces.usual,
  ],
  dataFolders: [crioFolder, ...sharedPlaces.dataFolders],
};
