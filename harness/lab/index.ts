// What `pullrig/lab` exports. Nothing that it loads may load a test runner.
export { RigError } from "../errors.js";
export { startRig } from "./rig.js";
