// The proxy variables of the shell, where a log is a terminal's transcript that shows them.
import { unquote } from "../../../formats/text.js";

const name = "(?:https?|no|all)_proxy";
const echoed = new RegExp(String.raw`\becho "?\$\{?(${name})\b`, "i");
const assigned = new RegExp(String.raw`(?:^|\bexport |[$#%>❯] )\s*(${name})=(\S+)`, "i");
const prompt = /^.{0,120}?[$#%❯] \S/;
/** What these print is a file's or a daemon's, and not the shell's. */
const showsOther =
  /\b(cat|grep|less|more|tail|head|vim?|nano|strings)\b.* \S*\/|systemctl|journalctl|\bexec\b|^#? ?\/\S+$/;

export function shellVariablesIn(log: string): Record<string, string> {
  const variables: Record<string, string> = {};
  let awaited: string | undefined;
  let isOthers = false;
  for (const whole of log.split("\n", 10_000)) {
    const line = whole.slice(0, 4096).trimEnd();
    if (awaited && /^\S+$/.test(line)) variables[awaited] = line;
    awaited = echoed.exec(line)?.[1];
    if (showsOther.test(line)) isOthers = true;
    else if (prompt.test(line)) isOthers = false;
    const [, variable, value] = assigned.exec(line) ?? [];
    if (variable && value && !isOthers) variables[variable] = unquote(value);
  }
  return variables;
}
