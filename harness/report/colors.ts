import picocolors from "picocolors";

// picocolors by itself would also colour a CI log, which is no terminal.
const wanted = !process.env.NO_COLOR && process.stdout.isTTY && process.env.TERM !== "dumb";

export const colors = picocolors.createColors(Boolean(wanted));
