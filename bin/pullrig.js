#!/usr/bin/env node
import { existsSync } from "node:fs";
import module from "node:module";

// Node has it from 22.8.
module.enableCompileCache?.();

// Only a checkout has the build script. There, the command follows edits to the source.
const buildScript = new URL("../scripts/build.js", import.meta.url);
if (existsSync(buildScript)) await (await import(buildScript.href)).default();

await import("../dist/harness/cli/main.js");
