// Picks the runtime's error out of an entry. What stands around it, such as a command or a pod's variables, is left behind.
import { mask } from "../../../formats/secrets/place.js";

/** The words with which a runtime, its client or the kubelet begins to tell of a failed pull. */
export const runtimesOpening =
  /Error response from daemon: |\bctr: |rpc error: |(Error: )?([Ee]rror )?(initializing|copying system image from) |\b[Ff]ailed to (pull (and unpack )?image|get (sandbox|runtime) image|create pod sandbox|resolve reference|start daemon|solve)/g;
const anyOpening =
  /\b(Error|ERROR): |\b[Ee]rror [a-z]+ing |\b([Ff]ailed|[Uu]nable) (to|at|getting) |\b[Cc]annot |\b(Get|Head|Post|Put|Patch|GET|HEAD) "?http|\bdial (tcp|unix)|\b(x509|tls|toml|containerd): |\b[\w@.-]{1,200}\.service: /g;
const logPrefix =
  /^(.{0,120}?\[\d+\]: |\s*[IWEF]\d{4} [^\]]{1,120}\] |.{0,80}?\b(Warning) +\w+ .{0,80}? kubelet(, \S+)? +|.{0,80}?\b(DEBUG|INFO|WARNING|ERROR) \S+ (\S+\.go:\d+ )?)/;
const mostOpenings = 20;

const lastWords =
  /(no such host|server misbehaving|i\/o timeout|connection (refused|timed out)|no route to host|is unreachable|handshake (timeout|failure)|unknown authority|HTTPS client|\bEOF|Forbidden|[Aa]uthentication [Rr]equired|Bad Gateway|Service Unavailable|: not found|left on device|reset by peer|deadline exceeded|auth credentials|401 Unauthorized)\.?/;
const endOfError = new RegExp(
  [
    new RegExp(`(?<=${lastWords.source})\\s(?![-(])`),
    /\s(?!type=|name=|attempts=)[\w.-]{1,80}=\S/, // The entry's next field, or a variable.
    /(?<=\s--[a-z-]{1,40})[ =]|\s-[a-zA-Z]|\s[+$|&]{1,2} /, // A command.
    /["'], ["']|"[}\]]/, // The next value of a list.
    /(?<body>(?<=\w)\{|\{["'\w]|"?<(html|HTML|!doctype|!DOCTYPE|\?xml))/, // A structure, or a server's page.
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** Paths that name an image, and the words of other paths that tell what was asked. Any other part may be a token. */
const imagePath = /^[a-z\d._/-]*\/(manifests\/[\w.:-]+|blobs\/sha\d+:[\da-f]+)$/;
const plainSegment = /^(|v\d|_ping|token|service|o?auth2?|jwt|apis?|nodes|namespaces|version|healthz|readyz|livez)$/;

function plainUrl(url: string): string {
  const [, scheme, rest = ""] = /^(\w+:\/\/)(.*)/.exec(url)!;
  const [, host = "", path = "", query = ""] = /^([^/?#]*)([^?#]*)(.*)/.exec(rest.replace(/^.*@(?!sha\d+:)/, ""))!;
  // An @ in a query ends no login, and nothing tells the two apart.
  if (/\?.*@/.test(rest.slice(0, 4096)) || !/^(\[[\w:.]+\]|[\w.-]*)(:\d+)?$/.test(host))
    return `${scheme}${/^[\w.-]+(:\d+)?(?=\/)/.exec(rest)?.[0] ?? ""}/…`;
  const segments = path.split("/");
  const odd = imagePath.test(path) ? -1 : segments.findIndex((segment) => !plainSegment.test(segment));
  const mirrored = /[?&](ns=[\w.:%-]+)/.exec(query)?.[1];
  const shownPath = odd < 0 ? path : `${segments.slice(0, odd).join("/")}/…`;
  return `${scheme}${host}${shownPath}${mirrored ? `?${mirrored}` : query && "?…"}`;
}

/** An entry without the places in which an error itself may echo a secret. */
export function withoutEchoes(entry: string): string {
  const [dumpStart, dumpEnd] = [entry.search(/&\w{1,40}\{/), entry.lastIndexOf("} start failed")];
  const text = dumpStart >= 0 && dumpEnd > dumpStart ? entry.slice(0, dumpStart) + entry.slice(dumpEnd + 2) : entry;
  // Go quotes a proxy's address or a header that it cannot parse, and then the piece that it stumbled on.
  const echo = text.search(/invalid proxy address|\bparse "|invalid header field/);
  const [before, echoed] = echo < 0 ? [text, ""] : [text.slice(0, echo), text.slice(echo)];
  return (before + echoed.replace(/(?<=[ =])"[^]*"|\b\w+:\/\/\S+/g, `"${mask}"`))
    .replace(/\b(https?|socks5h?):\/\/[^\s"]*[^\s":,;.)']/g, plainUrl)
    .replace(/(\blookup [^\s:]{1,260}:|dial tcp: address [^\s:]{1,260}:)\S+?(?=:?(\s|$))/g, `$1${mask}`);
}

function upToItsEnd(text: string): string {
  const end = endOfError.exec(text);
  const error = text.slice(0, end?.index).trim();
  if (end?.groups?.body) return `${error} …`;
  // The quotes of the fields around it close here.
  const bare = error.replace(/(?<!")"+$/, "");
  return bare.split('"').length % 2 === 0 && bare !== error ? `${bare}"` : bare;
}

/** The stretches of a text that may be its error, the likeliest first. A client's own output has nothing before it. */
export function* errorsIn(text: string, isClientsOutput = false): Generator<string> {
  for (const opening of isClientsOutput ? [runtimesOpening] : [runtimesOpening, anyOpening]) {
    let count = 0;
    for (const { index } of text.matchAll(opening)) {
      if (++count > mostOpenings) break;
      yield upToItsEnd(text.slice(index));
    }
  }
  yield upToItsEnd(text.replace(logPrefix, "").replace(logPrefix, ""));
}

export function endsAsKnown(error: string): boolean {
  return new RegExp(`${lastWords.source}$`).test(error.slice(-80));
}
