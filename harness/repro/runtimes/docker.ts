import type { RuntimeInLab } from "./runtime-in-lab.js";

export const dockerInLab: RuntimeInLab = {
  pullActions: ({ clientLogin }) => [{ do: "pull", options: { ...(clientLogin && { login: clientLogin }) } }],
};
