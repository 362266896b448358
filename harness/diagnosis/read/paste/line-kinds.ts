import { assumedRuntime } from "../../runtimes/index.js";

// Tells the lines of a configuration file from the words of the person who sent it.

const statement =
  /^\s*(?:[#;]|\[|[\]{}]|-----|(?:export\s+)?(?:["'“][\w.-]+["'”]|[\w.-]+)(?:\.["']\S+)?\s*\+?=|[\da-f]*[.:][\da-f.:]+\s+\S|"[^"]*"\s*:)/i;
const shellOrUnit =
  /^(?:if|then|elif|else|fi|for|while|do|done|case|esac|export|unset|set|setenv|source|alias|ulimit|umask|echo|eval|test|Environment\w*|ExecStart\w*)(?:\s|$)/;
/** The lines of registries.yaml, which could otherwise pass for a list in a mail and its lead-in. */
const yamlLine = /^(?:(?:mirrors|configs):|\s{2,}(?:- +\S+|["'a-z\d][\w*.:/"'-]{0,256}:(?: .*)?))\s*$/;
const mailHeader = /^(?:From|To|Cc|Sent|Date|Subject):\s/;
const logEntry = /^time="|^level=\w+ |^[IWEF]\d{4} /;
const signOff =
  /^(?:--\s*|[-_=*:]{3,}|-{3,} ?\p{L}[\p{L} ]+\p{Ll} ?-{3,}|\p{Lu}\p{Ll}+[,.!:]?|\p{L}+,|\p{L}[\p{L}\d._-]*:)$/u;

/** Whether the line can start a statement of a unit, an environment file, TOML, JSON or a hosts file. */
export function isStatement(line: string): boolean {
  return statement.test(line) || yamlLine.test(line) || shellOrUnit.test(line);
}

export function isProse(line: string): boolean {
  const text = line.trim();
  if (yamlLine.test(line)) return false;
  if (mailHeader.test(text) || logEntry.test(text) || signOff.test(text)) return true;
  if (isStatement(text) || /^ {2}|^\t/.test(line)) return false;
  const words = text.split(" ").filter((word) => /^[*_(]*\p{L}[\p{L}\p{M}'’]*[*_)]*[,.:;!?]?$/u.test(word));
  const isUnspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(text);
  return isUnspaced || words.length > 1 || (words.length === 1 && /^\p{Lu}\S* |:$/u.test(text));
}

/** The path in a comment such as `systemctl cat` puts above each file. */
export function headingPath(line: string): string | undefined {
  return /^#\s+(\/(?:etc|run|lib|usr)\/(?:\S*\/)?systemd\/\S+\.(?:service|conf))$/.exec(line)?.[1];
}

/** The path of a line that has nothing else, as in `**\/etc/environment:**` or `==> /etc/environment <==`. */
export function titlePath(line: string): string | undefined {
  return /^[\s*_`=>#-]{0,12}(?:File: |h\d\. |GNU nano \S+ +)?(\/(?:etc|run|lib|usr|var|opt)\/[\w./@-]*\w)[\s*_`=<:-]{0,12}$/.exec(
    line,
  )?.[1];
}

/** The file that a sentence speaks of: by its path, or else by the service that it names. */
export function pathInProse(line: string): string | undefined {
  const paths = line.match(
    /(?<![\w./:-])(?:\/(?:etc|run|lib|usr|var|opt)\/[\w./@:-]*[\w/]|[\w@-]+\.service\.d\/[\w.-]*\w)/g,
  );
  const files = new Set(paths?.filter((path) => !/(\/|\.d)$/.test(path)));
  if (files.size === 1) return [...files][0];
  const label = /^[\w.-]+\.(?:conf|toml|env|service)(?=:$)/.exec(line)?.[0];
  if (label) return label;
  const services = new Set(line.toLowerCase().match(/\b(?:containerd|docker|cri-?o|kubelet)\b(?!\.io)/g));
  const [service] = services;
  return services.size === 1 && service !== assumedRuntime.service.name
    ? `${service!.replace("-", "")}.service.d/`
    : undefined;
}
