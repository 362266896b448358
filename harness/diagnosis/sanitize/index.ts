import { UsageError } from "../../support/errors.js";
import { assumedRuntime, placesOf, runtimeOf, serviceEnvironment } from "../runtimes/index.js";
import type { NodeFile } from "../customer.js";
import { trustVariables } from "../trust-variables.js";
import { Destinations } from "./destinations.js";
import { cleaned } from "./draft.js";
import { placeNamedCas } from "./named-cas.js";
import { FilePlacement, type FileFormat, type PlacedFile } from "./placement.js";
import { certificateFormat, environmentFormat, etcHostsFormat } from "./plain-files.js";
import { unitFormat } from "./unit-format.js";

interface Sanitized {
  /** These files are safe to write on a node. */
  files: NodeFile[];
  /** These notes give places and names, and never a value. */
  notes: string[];
  /** The files that the lab does not allow at their paths. Scripts and strays never enter it, and do not count. */
  refusedFiles: string[];
}

/** How a file that any node may have is read at its path. Undefined if it may not be written there. */
function formatAt({ path, role }: NodeFile, destinations: Destinations): FileFormat | undefined {
  const only = (allowed: boolean, format: FileFormat): FileFormat | undefined => (allowed ? format : undefined);
  switch (role) {
    case "unit":
    case "drop-in":
      return only(destinations.isUsual(path, "unit", "drop-in") || destinations.takesOtherUnit(path), unitFormat);
    case "other-unit":
      if (destinations.takesOtherUnit(path)) return unitFormat;
      return only(destinations.takesEnvironmentFile(path), environmentFormat);
    case "manager-config":
      return only(destinations.isUsual(path, role), unitFormat);
    case "environment-file":
    case "login-environment":
      return only(destinations.takesEnvironmentFile(path), environmentFormat);
    case "certificate":
      return only(destinations.takesCertificate(path), certificateFormat);
    case "etc-hosts":
      return only(destinations.isUsual(path, role), etcHostsFormat);
    default:
      return undefined;
  }
}

function clean({ format, original, ...file }: PlacedFile, placement: FilePlacement): NodeFile {
  const content = cleaned(original, file.content, (draft) => format.clean(draft, file, placement));
  if (format.isSafe?.({ ...file, content }, placement) ?? true) return { ...file, content };
  throw new UsageError(
    `${original} cannot be made safe for the lab: it can be read in more than one way. ` +
      "Delete its lines that do not affect the pull, and try again.",
  );
}

/** Keeps allowed settings, and blanks the rest so that line numbers hold. See docs/reference/customer-data.md. */
export function sanitize(given: readonly NodeFile[], service = assumedRuntime.service): Sanitized {
  const { sanitizer } = runtimeOf({ runtime: service });
  const placement = new FilePlacement(given, new Destinations(service, placesOf(service)));
  const { placed, reserved, notes } = placement;
  for (const file of given) {
    const format = formatAt(file, placement.destinations) ?? sanitizer.formatAt(file, placement);
    if (format) placement.place(file, format);
  }
  const trust = trustVariables(serviceEnvironment({ runtime: service, files: [...given] }));
  const ours = [...sanitizer.prepare(placement), ...placeNamedCas(trust, placement)];
  reserved.push("/etc/environment", ...sanitizer.packagedFiles, ...ours.map(({ path }) => path));

  // Cleaning a unit can place further files, which a config's wildcards must be checked against.
  const units = new Map(
    placed.filter(({ format }) => format === unitFormat).map((file) => [file, clean(file, placement)]),
  );
  const files = placed.map((file) => units.get(file) ?? clean(file, placement));

  const refusedFiles = given
    .filter(({ role }) => !["profile", "daemon-script", "stray"].includes(role))
    .map(({ path }) => path)
    .filter((path) => !placed.some(({ original }) => original === path));
  return { files: [...files, ...ours], notes, refusedFiles };
}
