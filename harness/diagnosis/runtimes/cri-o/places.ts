import { places, under, type Places } from "../../places.js";
import { sharedPlaces } from "../podman/places.js";

export const crioService = { name: "cri-o", unit: "crio.service" };

export const crioFolder = "/etc/crio";
export const configPath = `${crioFolder}/crio.conf`;

export const crioPlaces: Places = {
  usual: [...places("crio-config", under([crioFolder], "crio.conf", "crio.conf.d/*")), ...sharedPlaces.usual],
  dataFolders: [crioFolder, ...sharedPlaces.dataFolders],
};
