#!/usr/bin/env node
import module from "node:module";

// Node has it from 22.8.
module.enableCompileCache?.();

await import("../dist/harness/cli/main.js");
