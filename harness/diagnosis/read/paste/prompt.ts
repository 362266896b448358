// Finds a shell's prompts. The usual ones are known by their looks, and any other by the command that follows it.

export interface Typed {
  prompt: string;
  command: string;
}

const usualPrompt =
  /^(?:\([\w.:|-]+\) ?)*(?:\[[\w.-]+@[^\]]{1,200}\] ?[$#%]|[\w.-]{1,64}@[\w.-]+(?:[: ][^$#%=>,]{0,200})?[$#%>]|PS [^>]{1,200}>|-?(?:ba|z)?sh-[\d.]+[$#]|[└╰]─+[$#❯>]|[$%❯])(?: +|$)/;
const anyPrompt =
  /^(?:[^\s#;="][^="]{0,200}?[$#%>❯»λ✗→] +|[>»λ→] +|➜ +\S+ +(?:git:\S+ +)?)(?=(?:sudo|cat|less|more|tee|cd|ls|grep|ssh|systemctl|journalctl|juju|kubectl|crictl|ctr|docker)(?: |$))/;
/** Root's bare prompt, or none. Either could be a line of a file, so the command must be beyond doubt. */
const barePrompt =
  /^(?:# +)?(?=(?:sudo +)?(?:systemctl (?:--\S+ )*(?:cat|edit) \S|juju \S|cd \/\S*$|cd \S+ *(?:&&|;) *(?:sudo )?cat |(?:cat|less|more)(?: -\w+)? ["']?\S*[/.]\S+(?: *\|.*)?$|(?:cat|tee) .*<<))/;
const afterRootPrompt =
  /^# +(?=(?:sudo|cat|cd|ls|env|grep|systemctl|journalctl|kubectl|crictl|ctr|docker|containerd)(?: |$))/;
/** The line above a prompt of two lines. */
const promptHead = /^[┌╭]|^[\w.-]+@[\w.-]+[ :]|^~|^\/\S* on | in [~/]/;

const longestTyped = 500;

function split(line: string, prompt: string | undefined): Typed | undefined {
  return prompt === undefined ? undefined : { prompt: prompt.trim(), command: line.slice(prompt.length).trim() };
}

/** A prompt that no file would hold. */
export function plainPrompt(line: string): Typed | undefined {
  return split(line, (usualPrompt.exec(line) ?? anyPrompt.exec(line))?.[0]);
}

/** `last` is the prompt before it, which tells what this shell's prompts look like. */
export function typedAt(line: string, last?: string): Typed | undefined {
  const isBare = last === undefined || last.length === 0 || last === "#";
  const found = plainPrompt(line);
  if (found) return found;
  if (!isBare && last.length > 2 && line.startsWith(last)) return split(line, last);
  if (last === "#" && afterRootPrompt.test(line)) return split(line, "#");
  // After `sudo -i`, a `$` becomes a `#`.
  return isBare || last === "$" ? split(line, barePrompt.exec(line)?.[0]) : undefined;
}

export function isPromptHead(line: string, next: string): boolean {
  return promptHead.test(line) && !line.includes("=") && (plainPrompt(next)?.prompt.length ?? Infinity) <= 4;
}

/** Where a prompt starts within a line, as it does after a file that lacks its last line end. */
export function gluedPromptAt(line: string, last = ""): number | undefined {
  const repeated = last.length > 2 ? line.indexOf(last, 1) : -1;
  if (repeated > 0) return repeated;
  const start = /(?<=["'\]\d])(?=\[?[a-z][\w-]{0,32}@|[$#%❯] ?$|[$❯] [a-z])|(?<=\S)(?=root@)/g;
  const starts = [...line.matchAll(start)].map(({ index }) => index).filter((at) => line.length - at < longestTyped);
  return starts.find((at) => {
    const rest = line.slice(at);
    const isLoneSign = !rest.includes("@");
    return isLoneSign ? last !== "" && rest.startsWith(last) : /^\S+[: ][~/\w]/.test(rest) && plainPrompt(rest);
  });
}

/** The folder that a prompt shows: a path, or only its last name. */
export function folderIn(prompt: string): string | undefined {
  const path = /(?:^|[\s:[(])([~/][^\s\])$#%>]*)/.exec(prompt)?.[1];
  return path ?? /(?:@[\w.-]+[ :]|➜ +)([\w.@-]+)/.exec(prompt)?.[1] ?? /[\w@-]+\.service\.d/.exec(prompt)?.[0];
}
