export type Variable = "HTTPS_PROXY" | "HTTP_PROXY" | "ALL_PROXY" | "NO_PROXY";

/** How many characters must be added, removed or changed to turn one word into the other. */
export function distance(a: string, b: string): number {
  if (Math.abs(a.length - b.length) > 16) return Math.abs(a.length - b.length);
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min((row[j] ?? 0) + Number(a[i] !== b[j]), (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    row = next;
  }
  return row[b.length] ?? 0;
}

/** The variable that a name stands for, however it is spelt. */
export function variableMeant(name: string): Variable | undefined {
  const letters = name.toUpperCase().replace(/[^A-Z]/g, "");
  if (/^(FTPS?|GO|GONO|RSYNC)PROXY$/.test(letters)) return undefined;
  if (/^(PROXY(URL|SERVER|HTTPS)?|(SSL|TLS)PROXY|CONTAINERDHTTPSPROXY)$/.test(letters)) return "HTTPS_PROXY";
  if (/^(NOPROXY(HOSTS|LIST)|NONPROXYHOSTS|CONTAINERDNOPROXY)$/.test(letters)) return "NO_PROXY";
  const variables: Variable[] = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "ALL_PROXY"];
  const [nearest] = variables
    .map((variable) => ({ variable, off: distance(letters, variable.replace("_", "")) }))
    .sort((a, b) => a.off - b.off);
  return nearest && nearest.off <= 2 && /P.{0,2}X|PRO/.test(letters) ? nearest.variable : undefined;
}

/** Go reads a proxy variable in capitals or in lower case, and in no other spelling. */
export function isSpeltRight({ name, variable }: { name: string; variable?: Variable }): boolean {
  return name === variable || name === variable?.toLowerCase();
}
