import { hostProxyVariables } from "./settings.js";

/** apt's words for a file that a server answered for, and does not have. */
export const missingFile = /^(E: Failed to fetch \S+)? +(404|410)\b/m;

const remedies: [RegExp, string][] = [
  [
    /NO_PUBKEY|Missing key/,
    "The keyring lacks the key that signs this suite. Install a newer debian-archive-keyring, or set PULLRIG_BASE to a recent image such as debian:{suite}-slim.",
  ],
  [/has too little space for a base/, "Free some space there, or name another folder in TMPDIR."],
  [/No space left on device/i, 'The disk is full. Free some space; "pullrig images list" shows what pullrig holds.'],
  [
    /Certificate verification failed|certificate verify failed/,
    "The base does not trust the mirror's certificate. Use its http:// address, as packages are signed, or a PULLRIG_BASE that trusts it.",
  ],
  [/ 407 +Proxy/i, "The proxy requires valid credentials. Put them in the URLs in http_proxy and https_proxy."],
  [
    missingFile,
    "The server answered, but does not have these files. Set PULLRIG_MIRROR to a mirror that carries this suite.",
  ],
  [
    /Unable to locate package|has no installation candidate|unmet dependencies/,
    "The main component of this Debian suite cannot supply these packages today. Try again later, or set PULLRIG_MIRROR to an earlier snapshot of Debian.",
  ],
  [
    /FROM \S+\n[^\n]*$/,
    "The engine could not get the base image. Pull it yourself, or set PULLRIG_BASE to another image or to bootstrap.",
  ],
];

const failedFetch = /Failed to fetch (https?):|^Err:\d+ (https?):/m;
const unreachedHost = /(?:Could not resolve|failure resolving) '([^']+)'|(?:connect|connection) to (\S+?):(?:\d+|http)/;

/** The proxy is blamed only if it is what apt could not reach. With a proxy in use, apt dials nothing else. */
function fetchRemedy(output: string, scheme: string, env: NodeJS.ProcessEnv): string {
  const variable = `${scheme}_proxy`;
  const proxy = hostProxyVariables(env)[variable];
  const otherMirror = "set PULLRIG_MIRROR to another mirror";
  const [, unresolved, undialled] = unreachedHost.exec(output) ?? [];
  const host = unresolved ?? undialled;
  if (!host) {
    const through = proxy ? ` ${variable} is set, so the answer may be the proxy's or the mirror's.` : "";
    return `The download was refused or interrupted.${through} Try again, or ${otherMirror}.`;
  }
  if (!proxy)
    return `${host} is unreachable, and no proxy is set. Check the network, set ${variable} if it needs one, or ${otherMirror}.`;
  const isMirror = output.includes(`${scheme}://${host}`) && !proxy.includes(host);
  return isMirror
    ? `${host} is unreachable, and was not tried through the proxy. Check the network and no_proxy, or ${otherMirror}.`
    : `${host} is unreachable from the build. Check the proxy's address in ${variable}.`;
}

/** The cause and the next step that the end of a failed build's output supports. */
export function remedyFor(output: string, env = process.env): string {
  const known = remedies.find(([symptom]) => symptom.test(output))?.[1];
  if (known) return known;
  const fetch = failedFetch.exec(output);
  if (fetch) return fetchRemedy(output, (fetch[1] ?? fetch[2])!, env);
  return 'Run "pullrig doctor" to check the machine, then "pullrig images build".';
}
