import { anyVersion, type CellResult, type Program } from "../../harness/evidence/results.js";
import { groupsOf } from "../../harness/evidence/groups-of.js";
import type { SetUp } from "../../harness/evidence/catalogue.js";
import { compareNames } from "../../harness/report/matrix.js";

const distinct = (versions: string[]): string[] => [...new Set(versions)].sort(compareNames);

const seriesOf = (version: string): string => version.split(".", 2).join(".");

/** Patch versions would make the page stale for nothing, so they stay only where these cells have two of one series. */
export function shortenVersions(cells: readonly CellResult[]): CellResult[] {
  const all = cells.flatMap(({ programs = [] }) => programs);
  const shorten = ({ name, version, node }: Program): Program => {
    const series = seriesOf(version);
    const isShared = all.some(
      (other) => other.name === name && other.version !== version && seriesOf(other.version) === series,
    );
    return { name, version: isShared ? version : series, node };
  };
  return cells.map((cell) => ({ ...cell, programs: cell.programs?.map(shorten) }));
}

/** For containerd alone, the cell's label says it all. */
export function versionsByName(programs: readonly Program[]): SetUp["programs"] {
  if (programs.every(({ name }) => name === "containerd")) return undefined;
  return joinPrograms(programs.map(({ name, version }) => ({ programs: { [name]: [version] } })));
}

export function joinPrograms(entries: readonly Pick<SetUp, "programs">[]): SetUp["programs"] {
  const all = entries.flatMap(({ programs = {} }) => Object.entries(programs));
  if (all.length === 0) return undefined;
  const byName = groupsOf(all, ([name]) => name);
  return Object.fromEntries(byName.map((group) => [group[0][0], distinct(group.flatMap(([, versions]) => versions))]));
}

function onContainerd(entries: readonly SetUp[], allLabels: readonly string[]): string {
  const labels = distinct(entries.flatMap(({ versions }) => versions));
  if (labels.includes(anyVersion)) return "any containerd";
  return allLabels.every((label) => labels.includes(label)) ? "every containerd" : `containerd ${labels.join(", ")}`;
}

/** Such as "podman 3.0, 4.3", or "containerd 1.7 with kubelet 1.34". */
export function shownOn(entries: readonly SetUp[], allLabels: readonly string[]): string {
  const texts = groupsOf(entries, ({ programs = {} }) => Object.keys(programs)).map((group) => {
    const programs = Object.entries(joinPrograms(group) ?? {}).map(
      ([name, versions]) => `${name} ${versions.join(", ")}`,
    );
    return programs.join(" with ") || onContainerd(group, allLabels);
  });
  return texts.join(", and ");
}
