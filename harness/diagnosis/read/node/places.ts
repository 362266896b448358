import { matchesWildcard } from "../../../formats/wildcard.js";
import { placesOf, usualPlaces } from "../../runtimes/index.js";
import type { FileRole, RuntimeService } from "../../customer.js";
import type { Place } from "../../places.js";

const split = (places: Place[]): { place: Place; names: string[] }[] =>
  places.map((place) => ({ place, names: place.pattern.split("/").slice(1) }));

const ofAnyRuntime = split(usualPlaces());

/** The usual place that a path ends with, such as /etc/environment for /tmp/case/etc/environment. */
export function placeIn(path: string, patterns = ofAnyRuntime): { place: Place; path: string } | undefined {
  const parts = path.split("/").slice(1);
  const found = patterns.find(({ names }) => {
    const skipped = parts.length - names.length;
    return skipped >= 0 && names.every((name, at) => matchesWildcard(name, parts[skipped + at]!));
  });
  return found && { place: found.place, path: `/${parts.slice(-found.names.length).join("/")}` };
}

/** What a file at this path is, on a node where this service pulls. */
export function roleAt(path: string, runtime: RuntimeService): FileRole | undefined {
  return placeIn(path, split(placesOf(runtime).usual))?.place.role;
}
