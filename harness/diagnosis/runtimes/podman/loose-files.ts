// Where a file of podman's belongs, when it was sent without its path.
import type { LooseKind, SentFile } from "../../loose-kind.js";
import { quadletFolders, systemFolder } from "./places.js";

/** The main file by its name, and a drop-in by any other. */
export function mainOrDropIn(folder: string, main: string): (file: SentFile) => string {
  const stem = main.replace(".conf", "");
  return ({ name }) =>
    name.endsWith(".conf") && !name.startsWith(stem) ? `${folder}/${main}.d/${name}` : `${folder}/${main}`;
}

export const podmanLooseKinds: LooseKind[] = [
  {
    role: "registries-conf",
    name: /^registries\.conf$/,
    sign: /^(\[\[registry(\.mirror)?\]\]|\[registries\.(search|insecure|block)\]|unqualified-search-registries\s*=)/,
    place: mainOrDropIn(systemFolder, "registries.conf"),
  },
  {
    role: "containers-conf",
    name: /^containers\.conf$/,
    sign: /^\[(engine|containers)\]/,
    place: mainOrDropIn(systemFolder, "containers.conf"),
  },
  { role: "signature-policy", name: /^policy\.json$/, place: () => `${systemFolder}/policy.json` },
  { role: "quadlet", name: /\.(container|image|kube)$/, place: ({ name }) => `${quadletFolders[0]}/${name}` },
];
