// An ESLint rule that keeps imports pointing one way. It sees dynamic and type imports too.
import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** A part may import those in the rows below its own. `shared` is the other files that lie directly in harness/. */
const rows = [
  ["cli", "index"],
  ["repro", "vitest"],
  ["report"],
  ["lab", "host"],
  ["node"],
  ["engine", "services"],
  ["shared"],
  ["evidence"],
  ["errors"],
  ["proxy"],
];

function partOf(path) {
  const [top, second, third] = relative(root, path).split(sep);
  if (top !== "harness") return top;
  if (third) return second;
  return /^(index|errors)\.[jt]s$/.exec(second)?.[1] ?? "shared";
}

function problemWith(file, specifier) {
  const from = partOf(file);
  const target = specifier.startsWith(".") ? resolve(dirname(file), specifier) : undefined;
  if (from === "scenarios") {
    const allowed = specifier === "pullrig" || (target && dirname(target) === dirname(file));
    return allowed ? undefined : 'A scenario imports only "pullrig" and files of its own folder.';
  }
  if (specifier === "pullrig") return `${from} must import by path: "pullrig" is for scenarios.`;
  if (!target) return from === "evidence" ? "evidence is pure, and imports no package or Node module." : undefined;

  const to = partOf(target);
  const [fromRow, toRow] = [from, to].map((part) => rows.findIndex((row) => row.includes(part)));
  if (fromRow < 0) return `Give ${from} a row in scripts/import-direction.js.`;
  const impure = from === "evidence" && to === "proxy";
  if (from === to || (toRow > fromRow && !impure)) return undefined;
  return `${from} must not import ${to}. Move what both need to a lower row of docs/architecture.md's table.`;
}

export default {
  meta: { type: "problem", schema: [] },
  create: (context) => ({
    "ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration, TSImportType"({ source }) {
      const message = typeof source?.value === "string" && problemWith(context.filename, source.value);
      if (message) context.report({ node: source, message });
    },
  }),
};
