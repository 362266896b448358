export { actionsFor } from "./plan.js";
export { observe } from "./observe.js";
