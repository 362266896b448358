import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import { matchesWildcard } from "../../../formats/wildcard.js";
import { assumedRuntime, usualPlaces } from "../../../runtimes/repro.js";
import type { Place } from "../../places.js";

export const dropInFolder = localDropInFolder(assumedRuntime.service.unit);

const patterns = usualPlaces().map((place) => ({ place, names: place.pattern.split("/").slice(1) }));

/** The usual place that a path ends with, such as /etc/environment for /tmp/case/etc/environment. */
export function placeIn(path: string): { place: Place; path: string } | undefined {
  const parts = path.split("/").slice(1);
  const found = patterns.find(({ names }) => {
    const skipped = parts.length - names.length;
    return skipped >= 0 && names.every((name, at) => matchesWildcard(name, parts[skipped + at]!));
  });
  return found && { place: found.place, path: `/${parts.slice(-found.names.length).join("/")}` };
}
