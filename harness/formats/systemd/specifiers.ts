/** The same for containerd.service on any machine. */
const fixed: Record<string, string> = {
  "%": "%",
  n: "containerd.service",
  N: "containerd",
  p: "containerd",
  P: "containerd",
  j: "containerd",
  J: "containerd",
  i: "",
  I: "",
  f: "/containerd",
  t: "/run",
  S: "/var/lib",
  C: "/var/cache",
  L: "/var/log",
  E: "/etc",
  T: "/tmp",
  V: "/var/tmp",
  h: "/root",
  u: "root",
  U: "0",
  g: "root",
  G: "0",
};

/** These depend on the machine, such as its host name, so they stay as written. Each is listed under the first built-in systemd to know it. */
const ofTheMachine: Record<number, string> = { 247: "abBcHlmorRsvwW", 252: "AdMqyY", 257: "D" };

/** Undefined if a specifier is unknown, as the `%4` of `%40` is. */
export function expandSpecifiers(text: string, systemd: number): string | undefined {
  let known = true;
  const expanded = text.replace(/%([%A-Za-z\d])/g, (written, letter: string) => {
    known &&=
      letter in fixed ||
      Object.entries(ofTheMachine).some(([since, letters]) => systemd >= Number(since) && letters.includes(letter));
    return fixed[letter] ?? written;
  });
  return known ? expanded : undefined;
}
