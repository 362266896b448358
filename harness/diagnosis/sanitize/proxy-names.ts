/** The proxy variables in any case, and their misspellings, such as HTTS_PROXY, NOPROXY and https-porxy. */
const proxyName =
  /^(?:containerd_)?(?:h[tps]{1,6}|ftp|all|no|socks[45]?)?[_.-]{0,2}p[roxyi]{3,5}(?:es|s)?(?:_?(?:url|host|port))?$/i;

export function isProxyName(name: string): boolean {
  return proxyName.test(name);
}

/** Also accepts a name with `export`, curly quotes or odd spaces, but none with a `%`, which could expand to anything. */
export function looksLikeProxyName(written: string): boolean {
  if (written.length > 200) return false;
  const name = /^[^\w%#;]*(?:(?:export|set|setenv|declare -x)[^\w%]+)?([\w.-]+)[^\w%]*$/i.exec(written)?.[1];
  return name !== undefined && isProxyName(name);
}

/** Whether a text begins with such a name, before a `=`, a colon or nothing. */
export function startsWithProxyName(text: string): boolean {
  const head = text.slice(0, 256);
  return looksLikeProxyName(head.split(text.includes("=") ? "=" : /:|\s+\w+:\/\//, 1)[0]!);
}

/** For text too long to parse: each `=` follows a proxy variable or Environment, and no escape can spell another. */
export function assignsOnlyProxies(bytes: Buffer): boolean {
  let count = 0;
  for (let at = bytes.indexOf("="); at >= 0; at = bytes.indexOf("=", at + 1)) {
    const name = /[\w.-]*$/.exec(bytes.toString("latin1", Math.max(0, at - 64), at).trimEnd())![0];
    if (++count > 1000 || !(isProxyName(name) || /^(?:Default)?Environment$/.test(name))) return false;
  }
  return !bytes.includes("\\") || !["\\x", "\\u", "\\U", "\\0"].some((escape) => bytes.includes(escape));
}
