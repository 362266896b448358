import { anyHost, type KeyPattern } from "../../sanitize/toml-keys.js";

const keysIn = (tables: string[], keys: string[]): KeyPattern[] =>
  tables.flatMap((table) => keys.map((key) => [...table.split(".").filter(Boolean), key]));

/** Each key may stand in each table, since a wrong one may be the fault. `credential-helpers` names programs. */
export const registriesKeys: KeyPattern[] = [
  ...keysIn(
    ["", "registry", "registry.[]", "registry.mirror", "registry.mirror.[]", "registry.[].mirror.[]"],
    [
      "unqualified-search-registries",
      "short-name-mode",
      "prefix",
      "location",
      "insecure",
      "blocked",
      "mirror-by-digest-only",
      "pull-from-mirror",
    ],
  ),
  ...keysIn(["registries.search", "registries.insecure", "registries.block"], ["registries"]),
  ["aliases", anyHost],
];

export const containersKeys: KeyPattern[] = keysIn(["", "engine", "containers"], ["env"]);
