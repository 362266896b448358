import { posix } from "node:path";
import { UsageError } from "../../errors.js";
import { configPath, containerdService } from "../../runtimes/containerd/paths.js";
import type { NodeFile } from "../customer.js";
import { filesMatching } from "../../formats/wildcard.js";
import { configOption } from "../../runtimes/containerd/config.js";
import { environmentFilePattern } from "../../formats/systemd/unit-environment.js";
import {
  formatAt,
  isConfigPlace,
  isEnvironmentPlace,
  isPlainPath,
  isPlainPattern,
  movedFolder,
  type Format,
} from "./destinations.js";
import { cleaned, type Draft } from "./draft.js";
import { ownDropIn } from "../../runtimes/containerd/start-drop-in.js";
import { cleanCertificate, cleanEnvironmentFile, cleanEtcHosts } from "./plain-files.js";
import { configKeys, hostsKeys } from "../../runtimes/containerd/allowed-keys.js";
import { cleanToml } from "./toml.js";
import { cleanUnit } from "./unit.js";
import { isSafeEnvironmentFile, isSafeToml, isSafeUnit } from "./verify.js";

export interface Sanitized {
  /** Safe to write on a node. */
  files: NodeFile[];
  /** Places and names, never values. */
  leftOut: string[];
}

type Placed = NodeFile & { format: Format; original: string };

class Sanitizer {
  private readonly leftOut: string[] = [];
  private readonly placed: Placed[] = [];

  constructor(private readonly given: readonly NodeFile[]) {}

  run(): Sanitized {
    for (const file of this.given) {
      const format = formatAt(file.path, file.role);
      if (format && !this.placed.some(({ path }) => path === file.path))
        this.placed.push({ ...file, format, original: file.path });
    }
    const configFile = this.placeConfig();
    const files: NodeFile[] = [];
    // Cleaning a unit can place a further file, which this loop then reaches.
    for (const { format, original, ...file } of this.placed)
      files.push({ ...file, content: this.clean(original, file, format) });

    for (const { path, role } of this.given) {
      if (this.placed.some(({ original }) => original === path)) continue;
      const why = role === "profile" ? "a script, which is read as data" : "it may not be written at that path";
      this.leftOut.push(`${path.replace(/\p{C}/gu, "?")}: the whole file: ${why}`);
    }
    if (configFile || files.some(({ path }) => path.endsWith("/containerd.service")))
      files.push(ownDropIn(configFile, files));
    return { files, leftOut: this.leftOut };
  }

  private move(file: NodeFile, format: Format): string {
    const path = movedFolder + file.path;
    if (!this.placed.some((other) => other.path === path)) {
      this.placed.push({ ...file, path, format, original: file.path });
      this.leftOut.push(`${file.path}: its place: the lab has it as ${path}`);
    }
    return path;
  }

  /** The path for `--config`, if the unit has one and that file was given. */
  private placeConfig(): string | undefined {
    const option = configOption(this.given);
    if (!option) return undefined;
    const isIt = ({ path, role }: NodeFile): boolean => path === option.value && role === "containerd-config";
    if (this.placed.some(isIt)) return option.value;
    const file = this.given.find(isIt);
    if (file && isPlainPath(file.path)) return this.move(file, "config");
    this.leftOut.push(`${option.file}:${option.line}: --config, whose file was not given`);
    return undefined;
  }

  /** Whether all that systemd could read for this EnvironmentFile= is an environment file that we write. */
  private mayRead(value: string): boolean {
    const pattern = environmentFilePattern(value, containerdService.unit)?.pattern;
    // An empty value is a reset, and systemd ignores a path that is not absolute.
    if (!pattern) return /^(?!-?\/)[\w\s"'./~$*\x80-\xff-]*$/.test(value);
    if (!isPlainPattern(pattern) || /%[^EtS]/.test(value)) return false;
    if (!isEnvironmentPlace(pattern) && !pattern.startsWith(`${movedFolder}/`)) return false;
    // The one allowed name that a node has already.
    if (pattern === "/etc/environment" && !this.placed.some(({ path }) => path === pattern)) return false;
    const ofTheLab = [configPath, ownDropIn(undefined, this.given).path].map((path) => ({ path, format: "lab" }));
    return filesMatching(pattern, [...this.placed, ...ofTheLab]).every(({ format }) => format === "environment");
  }

  private environmentFile(value: string): string | undefined {
    if (this.mayRead(value)) return value;
    const named = environmentFilePattern(value, containerdService.unit);
    if (!named || !isPlainPattern(named.pattern)) return undefined;
    const readable = this.given.filter(({ role, path }) => role !== "containerd-config" && isPlainPath(path));
    const matches = filesMatching(named.pattern, readable);
    for (const file of matches) this.move({ ...file, role: "environment-file" }, "environment");
    const moved = `${named.optional ? "-" : ""}${movedFolder}${named.pattern}`;
    return matches.length > 0 && this.mayRead(moved) ? moved : undefined;
  }

  private mayImport(from: string, written: string): boolean {
    const pattern = posix.resolve(from, "..", written);
    if (written.includes("..") || !isPlainPattern(pattern) || !isConfigPlace(pattern)) return false;
    // Go's * also matches a leading dot, which ours does not.
    const undotted = this.placed.map((file) => ({ ...file, path: file.path.replace(/\/\.(?=[^/]*$)/, "/_") }));
    const matches = filesMatching(pattern, [...this.placed, ...undotted]);
    // containerd 1.4 reads a relative pattern from the root folder, where no file of a node ends in .toml.
    const anchored = written.startsWith("/") || !/[*?]/.test(written) || written.endsWith(".toml");
    return anchored && matches.length > 0 && matches.every(({ format }) => format === "config");
  }

  private clean(original: string, { path, role, content }: NodeFile, format: Format): Buffer {
    const run = (clean: (draft: Draft) => void, isSafe: (result: Buffer) => boolean = () => true): Buffer => {
      const result = cleaned(original, content, this.leftOut, clean);
      if (isSafe(result)) return result;
      throw new UsageError(
        `${original} cannot be made safe for the lab: it can be read in more than one way. ` +
          "Delete its lines that do not bear on the pull, and try again.",
      );
    };
    switch (format) {
      case "unit": {
        const ours = role === "unit" || role === "drop-in";
        return run(
          (draft) => cleanUnit(draft, ours ? (value) => this.environmentFile(value) : undefined),
          (result) => isSafeUnit(result, (value) => ours && this.mayRead(value)),
        );
      }
      case "environment":
        return run(cleanEnvironmentFile, isSafeEnvironmentFile);
      case "config":
      case "hosts": {
        const keys = format === "config" ? configKeys : hostsKeys;
        return run(
          (draft) => cleanToml(draft, { keys, mayImport: (written) => this.mayImport(path, written) }),
          (result) => isSafeToml(result, keys),
        );
      }
      case "certificate":
        return run(cleanCertificate);
      case "etc-hosts":
        return run(cleanEtcHosts);
    }
  }
}

/** Keeps what bears on a pull, by allow-list, and blanks the rest so that line numbers hold. See docs/repro-safety.md. */
export function sanitize(files: readonly NodeFile[]): Sanitized {
  return new Sanitizer(files).run();
}
