// The one test file of `pullrig run`. vitest overlaps tests only within a file, so all scenarios are loaded here.
import { defineRun } from "./worker.js";

// vitest compiles this file alone, and with it whatever it imports by path.
await defineRun((path) => import(path));
