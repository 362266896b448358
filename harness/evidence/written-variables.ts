// Reads what the author of a file meant to set. It is more forgiving than systemd on purpose: curly quotes, `export`
// and a missing [Service] all count as written, so that the comparison with the running process shows them as lost.

export interface TextFile {
  path: string;
  text: string;
}

export interface WrittenVariable {
  name: string;
  value: string;
  file: string;
  line: number;
}

const word = /(?:"[^"]*"|'[^']*'|[“”][^“”]*[“”]|\S)+/g;
const quoted = /"([^"]*)"|'([^']*)'|[“”]([^“”]*)[“”]/g;

function unquote(text: string): string {
  return text.replace(quoted, "$1$2$3");
}

function* logicalLines(text: string): Generator<{ content: string; line: number }> {
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/);
  let content = "";
  let line = 0;
  for (const [index, physical] of lines.entries()) {
    if (/^\s*[#;]/.test(physical)) continue;
    if (content === "") line = index + 1;
    content += physical.replace(/\\$/, " ");
    if (physical.endsWith("\\") && index < lines.length - 1) continue;
    yield { content: content.trim(), line };
    content = "";
  }
}

function assignment(text: string, file: string, line: number): WrittenVariable[] {
  const [, name, value = ""] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  return name ? [{ name, value, file, line }] : [];
}

/** `files` are a unit and its drop-ins, in the order that systemd reads them. */
export function readUnitFiles(files: readonly TextFile[]): {
  variables: WrittenVariable[];
  environmentFiles: string[];
} {
  let variables: WrittenVariable[] = [];
  let environmentFiles: string[] = [];
  for (const { path, text } of files) {
    for (const { content, line } of logicalLines(text)) {
      const [, key, value = ""] = /^(Environment|EnvironmentFile)\s*=\s*(.*)$/s.exec(content) ?? [];
      // An empty value resets the list.
      if (key === "EnvironmentFile") {
        environmentFiles = value ? [...environmentFiles, value.replace(/^-/, "")] : [];
      } else if (key) {
        const words = (value.match(word) ?? []).map((text) => unquote(text).replaceAll("%%", "%"));
        variables = value ? [...variables, ...words.flatMap((text) => assignment(text, path, line))] : [];
      }
    }
  }
  return { variables, environmentFiles };
}

export function readEnvironmentFile({ path, text }: TextFile): WrittenVariable[] {
  return [...logicalLines(text)].flatMap(({ content, line }) =>
    assignment(unquote(content.replace(/^export\s+/, "").replace(/\s*=\s*/, "=")), path, line),
  );
}
