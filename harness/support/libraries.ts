// The libraries that are slow to load and that code needs without waiting. Each is loaded by its first call.
// Code that can wait uses `await import()` instead.
import { createRequire } from "node:module";
import type * as Grpc from "@grpc/grpc-js";
import type * as Csv from "csv-parse/sync";
import type * as Diff from "diff";
import type * as Protobuf from "protobufjs";
import type * as Semver from "semver";
import type * as TarStream from "tar-stream";
import type * as TomlParser from "toml-eslint-parser";
import type * as Yaml from "yaml";
import type * as Yauzl from "yauzl";

const require = createRequire(import.meta.url);

export function onFirstUse<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= require(name) as Library);
}

export const csv = onFirstUse<typeof Csv>("csv-parse/sync");
export const differ = onFirstUse<typeof Diff>("diff");
export const grpc = onFirstUse<typeof Grpc>("@grpc/grpc-js");
export const protobuf = onFirstUse<typeof Protobuf>("protobufjs");
export const semver = onFirstUse<typeof Semver>("semver");
export const tarStream = onFirstUse<typeof TarStream>("tar-stream");
export const tomlParser = onFirstUse<typeof TomlParser>("toml-eslint-parser");
export const yaml = onFirstUse<typeof Yaml>("yaml");
export const yauzl = onFirstUse<typeof Yauzl>("yauzl");
