#!/usr/bin/env node
import { existsSync } from "node:fs";

// Only a checkout has the build script. There, the command follows edits to the source.
const buildScript = new URL("../scripts/build.js", import.meta.url);
if (existsSync(buildScript)) await (await import(buildScript.href)).default();

await import("../dist/harness/cli/main.js");
