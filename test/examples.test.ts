import { examplesPassOn } from "./testing/examples.js";

examplesPassOn(process.execPath);
