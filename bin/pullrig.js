#!/usr/bin/env node
import module from "node:module";

// Node has it from 22.8. The thread that runs scenarios takes it only from the environment.
const directory = module.enableCompileCache?.().directory;
if (directory) process.env.NODE_COMPILE_CACHE ??= directory;

await import("../dist/harness/cli/main.js");
