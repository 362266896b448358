function escape(character: string): string {
  return character === "%" ? "%%" : `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
}

/** A drop-in from which systemd reads back exactly these variables. */
export function environmentDropIn(variables: Record<string, string>): string {
  const lines = Object.entries(variables).map(
    ([name, value]) => `Environment="${name}=${value.replace(/["\\%]|[^ -\uffff]/g, escape)}"\n`,
  );
  return `[Service]\n${lines.join("")}`;
}
