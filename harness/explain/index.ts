export { findFailures, type LoggedFailure } from "./failures.js";
export { readLog } from "./read-log.js";
export { findGap } from "./gap.js";
