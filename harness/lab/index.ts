// What `pullrig/lab` exports. Nothing that it loads may load a test runner.
/// <reference types="node" preserve="true" />

export { RigError } from "../support/errors.js";
export { startRig, type RunningRig as Rig } from "./start-rig.js";

export type { LabOptions, RigOptions } from "./rig.js";
export type * from "./public-types.js";
