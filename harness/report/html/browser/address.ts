// The address alone says which cell is open and what the filter is, so links, reloading and the Back button work.
import type { CellName } from "../../../evidence/results.js";

export interface Filter {
  text: string;
  /** With no verdict listed, every verdict is shown. */
  verdicts: string[];
  /** A column's label, or empty for all. */
  version: string;
  onlyDiffering: boolean;
}

export interface Address {
  cell?: CellName;
  filter: Filter;
}

/** From a fragment's parameters or the form's fields, which have the same names. */
export function filterOf(fields: URLSearchParams | FormData): Filter {
  return {
    text: String(fields.get("filter") ?? ""),
    verdicts: fields.getAll("verdict").map(String),
    version: String(fields.get("version") ?? ""),
    onlyDiffering: fields.has("differs"),
  };
}

export const noFilter = filterOf(new URLSearchParams());

export function readAddress(fragment: string): Address {
  const fields = new URLSearchParams(fragment.slice(1));
  const [file, scenario, label] = ["file", "scenario", "label"].map((name) => fields.get(name));
  const namesCell = (file ?? scenario ?? label) !== null;
  const cell = namesCell ? { file: file ?? "", scenario: scenario ?? "", label: label ?? "" } : undefined;
  return { cell, filter: filterOf(fields) };
}

export function fragmentOf({ cell, filter }: Address): string {
  const fields = new URLSearchParams(cell && { file: cell.file, scenario: cell.scenario, label: cell.label });
  if (filter.text) fields.set("filter", filter.text);
  for (const verdict of filter.verdicts) fields.append("verdict", verdict);
  if (filter.version) fields.set("version", filter.version);
  if (filter.onlyDiffering) fields.set("differs", "yes");
  return `#${fields.toString()}`;
}

/** A cell's link is the same in every report that holds the cell. */
export function linkTo(cell: CellName): string {
  return fragmentOf({ cell, filter: noFilter });
}
