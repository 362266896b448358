import { posix } from "node:path";

function nameMatches(pattern: string, name: string): boolean {
  if (name.startsWith(".") && !pattern.startsWith(".")) return false;
  // The lengths of the name's starts that match so far. A regular expression could take exponential time.
  let reached = [0];
  for (const token of pattern.match(/\[[!^]?[^\]]+\]|[^]/g) ?? []) {
    const [first] = reached;
    if (first === undefined) return false;
    reached =
      token === "*"
        ? Array.from({ length: name.length - first + 1 }, (_, more) => first + more)
        : reached.filter((at) => at < name.length && characterMatches(token, name[at]!)).map((at) => at + 1);
  }
  return reached.includes(name.length);
}

function characterMatches(token: string, character: string): boolean {
  if (token.length === 1) return token === "?" || token === character;
  const negated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/([^])(?:-([^]))?/g)];
  return negated !== ranges.some(([, low, high]) => low! <= character && character <= (high ?? low!));
}

/** The files that a path with `*`, `?` or `[…]` names, in order. */
export function filesMatching<File extends { path: string }>(pattern: string, files: readonly File[]): File[] {
  if (pattern.length > 4096) return [];
  const wanted = posix.normalize(pattern).split("/");
  return files
    .filter(({ path }) => {
      const names = path.split("/");
      return names.length === wanted.length && names.every((name, at) => nameMatches(wanted[at]!, name));
    })
    .sort((one, other) => (one.path < other.path ? -1 : 1));
}
