import { distance } from "fastest-levenshtein";

export type Variable = "HTTPS_PROXY" | "HTTP_PROXY" | "ALL_PROXY" | "NO_PROXY";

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
