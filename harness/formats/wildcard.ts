import { posix } from "node:path";

/** Matches one name against `*`, `?` and `[…]`. A regular expression could take exponential time. */
export function matchesWildcard(pattern: string, name: string): boolean {
  if (!/[*?[]/.test(pattern)) return pattern === name;
  if (pattern === "*") return true;
  const tokens = pattern.match(/\[[!^]?[^\]]+\]|[^]/g) ?? [];
  let token = 0;
  let lastStar: { token: number; matchedUpTo: number } | undefined;
  for (let at = 0; at < name.length;) {
    if (tokens[token] === "*") lastStar = { token: token++, matchedUpTo: at };
    else if (token < tokens.length && characterMatches(tokens[token]!, name[at]!)) [token, at] = [token + 1, at + 1];
    else if (lastStar) [token, at] = [lastStar.token + 1, ++lastStar.matchedUpTo];
    else return false;
  }
  return tokens.slice(token).every((rest) => rest === "*");
}

/** As in a shell, a wildcard does not match a leading dot. */
function nameMatches(pattern: string, name: string): boolean {
  return (!name.startsWith(".") || pattern.startsWith(".")) && matchesWildcard(pattern, name);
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

/** How many names of the path follow those that the pattern matches. Negative if it does not match. */
export function depthBelow(pattern: string, path: string): number {
  const [wanted, names] = [pattern.split("/"), path.split("/")];
  return wanted.every((name, at) => matchesWildcard(name, names[at] ?? "")) ? names.length - wanted.length : -1;
}
