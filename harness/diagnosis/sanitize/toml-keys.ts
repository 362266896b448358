/** A setting's path, in which `anyHost` stands for any registry or URL, and `anyHeader` for any name of an HTTP header. */
export type KeyPattern = readonly string[];

export const anyHost = "*";
export const anyHeader = "<header>";

/** Old TOML parsers end a key at a bracket, a `#` or a `=`, even inside quotes. */
function partMatches(pattern: string | undefined, part: string): boolean {
  if (pattern === anyHost) return /^[\w.:*@/~+-]+$/.test(part);
  return pattern === anyHeader ? /^[\w-]+$/.test(part) : pattern === part;
}

/** Whether a path is that of an allowed setting, or of a table on the way to one. */
export function allowedAs(path: readonly string[], keys: readonly KeyPattern[]): "setting" | "table" | undefined {
  const found = keys.find((key) => path.length > 0 && path.every((part, at) => partMatches(key[at], part)));
  return found && (found.length === path.length ? "setting" : "table");
}

/** Leaves out the settings whose name the author chooses, which are HTTP headers. */
export function fixedNames(keys: readonly KeyPattern[]): KeyPattern[] {
  return keys.filter((key) => !key.includes(anyHeader));
}
