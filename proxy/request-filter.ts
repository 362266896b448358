/** Narrows a rule or a fault to some of the requests that the proxy can read. */
export interface RequestFilter {
  method?: string;
  /** A glob for the whole path, without the query. `*` stands for anything, slashes too. */
  path?: string;
}

/** A plain or decrypted request. `path` comes from `canonicalPath`. */
export interface ReadRequest {
  method: string;
  path: string;
}

export function checkFilter({ method, path }: RequestFilter): void {
  if (method !== undefined && (typeof method !== "string" || !/^(?!CONNECT$)[A-Z-]+$/i.test(method))) {
    throw new Error(
      `Bad proxy method ${JSON.stringify(method)}: give one method, such as GET or HEAD. For tunnels, give none.`,
    );
  }
  if (path !== undefined && (typeof path !== "string" || !/^[/*][^\s?#]*$/.test(path))) {
    // The query is not quoted, since it may hold a secret.
    throw new Error(
      `Bad proxy path ${JSON.stringify(String(path).replace(/\?.*/s, "?..."))}: ` +
        "start it with / or *, and leave out spaces and the query, as in /v2/*/blobs/*.",
    );
  }
}

export function needsReading({ method, path }: RequestFilter): boolean {
  return method !== undefined || path !== undefined;
}

/** With no `request`, as for a tunnel, only a filter that asks nothing passes. */
export function passes(filter: RequestFilter, request?: ReadRequest): boolean {
  if (!request) return !needsReading(filter);
  const { method = request.method, path = "*" } = filter;
  return method.toUpperCase() === request.method && matchesGlob(decodeUnreserved(path), request.path);
}

export function describeScope(hosts: string, { method, path }: RequestFilter): string {
  return [method?.toUpperCase(), hosts, path].filter(Boolean).join(" ");
}

/** The path as an origin reads it (RFC 3986, 6.2.2), so that no spelling slips past a rule. */
export function canonicalPath(pathAndQuery: string): string {
  return decodeUnreserved(new URL(`http://origin${pathAndQuery}`).pathname);
}

function decodeUnreserved(path: string): string {
  return path.replace(/%[0-9a-f]{2}/gi, (escape) => {
    const character = String.fromCharCode(parseInt(escape.slice(1), 16));
    return /[\w.~:-]/.test(character) ? character : escape.toUpperCase();
  });
}

// A regular expression with many stars could backtrack for minutes on a long path.
function matchesGlob(glob: string, text: string): boolean {
  const [first = "", ...parts] = glob.split("*");
  const last = parts.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}
