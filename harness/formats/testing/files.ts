import fc from "fast-check";

export const dropInFolder = "/etc/systemd/system/containerd.service.d";
export const P = "http://proxy.corp.test:3128";

export const file = (path, role, content) => ({ path, role, content: Buffer.from(content), source: "test" });
export const dropIn = (content, name = "proxy.conf") => file(`${dropInFolder}/${name}`, "drop-in", content);

/** What breaks, or nearly breaks, a line. */
export const oddities = [
  ...['"', "'", "\\", "\\\\", " ", "\t", "=", "#", ";", "$", "[", "]", "\0", "\r", "\n", "\r\n", "\n\r", "\n\n"],
  ...["\\\n", "\\\r\n", "\\\n# note\n", "\n# note \\\n", "“", "”", "\u00a0", "\ufeff", "\ufffe", "export "],
  ...[
    "\\x41",
    "\\x00",
    "\\xff",
    "\\101",
    "\\u00e9",
    "\\ud800",
    "\\U0001F600",
    "\\s",
    "\\n",
    "\\a",
    "\\q",
    '\\"',
    "\\ ",
  ],
  ...["%%", "%40", "%i", "%t", "%h", "%z", "%%%/", Buffer.from([0xe9])],
];

/** `text` with up to `most` changes: one of `pieces` put in, a few bytes cut, or one of `lines` added. */
export function mutated(text, { pieces = oddities, lines = [""], most = 3 } = {}) {
  const change = fc.record({
    where: fc.noBias(fc.nat(10_000)),
    how: fc.oneof(
      { weight: 5, arbitrary: fc.record({ piece: fc.constantFrom(...pieces) }) },
      { weight: 1, arbitrary: fc.record({ cut: fc.integer({ min: 1, max: 3 }) }) },
      { weight: 2, arbitrary: fc.record({ line: fc.constantFrom(...lines) }) },
    ),
  });
  return fc.array(change, { maxLength: most }).map((changes) =>
    changes.reduce((bytes, { where, how: { piece = "", cut = 0, line } }) => {
      const anywhere = where % (bytes.length + 1);
      const at = line === undefined ? anywhere : bytes.indexOf("\n", anywhere) + 1;
      const added = Buffer.from(line === undefined ? piece : `${line}\n`);
      return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]);
    }, Buffer.from(text)),
  );
}
