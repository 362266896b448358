import type { Command } from "commander";

function joinLists(list: string, earlier?: string): string {
  return earlier === undefined || earlier === list ? list : `${earlier},${list}`;
}

/** In this command and all under it, several --containerd flags make one list, and no other value is dropped in silence. */
export function heedRepeatedFlags(command: Command): void {
  command.commands.forEach(heedRepeatedFlags);
  for (const option of command.options.filter(({ required }) => required)) {
    if (option.long === "--containerd") {
      option.argParser(joinLists);
      continue;
    }
    const given = new Set<string>();
    command.on(`option:${option.name()}`, (value: string) => given.add(value));
    // It is no error, as a script may override a flag that its wrapper gives. The values may hold a login.
    command.hook("preAction", () => {
      if (given.size > 1 && !Array.isArray(command.getOptionValue(option.attributeName())))
        console.error(`Warning: ${option.long} takes one value, so only the last of the ${given.size} counts.`);
    });
  }
}
