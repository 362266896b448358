/** GOARCH by ELF machine, word size and byte order. */
const architectures: Record<string, string> = {
  "3 32 little": "386",
  "21 64 big": "ppc64",
  "21 64 little": "ppc64le",
  "22 64 big": "s390x",
  "40 32 little": "arm",
  "62 64 little": "amd64",
  "183 64 little": "arm64",
  "243 64 little": "riscv64",
  "258 64 little": "loong64",
};

/** What a program was built for, by Go's name for it, or undefined if it is not ELF. */
export function architectureOf(program: Buffer): string | undefined {
  if (program.length < 20 || program.toString("latin1", 0, 4) !== "\x7fELF") return undefined;
  const order = program[5] === 2 ? "big" : "little";
  const machine = order === "big" ? program.readUInt16BE(18) : program.readUInt16LE(18);
  return architectures[`${machine} ${program[4] === 2 ? 64 : 32} ${order}`] ?? `ELF machine ${machine}`;
}
