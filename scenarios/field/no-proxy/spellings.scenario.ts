import { expect, scenario, type Lab } from "pullrig";
import { nodeThatPullsFrom } from "./pull-with.js";

const suffixes = { cause: "Go takes .corp.test, corp.test and *.corp.test alike for the hosts below that domain." };
scenario("all three spellings of a domain bypass the proxy", { about: suffixes }, async ({ lab }) => {
  lab.proxy.deny("registry.corp.test");
  const pullWith = await nodeThatPullsFrom(lab, "registry.corp.test");

  for (const noProxy of [".corp.test", "corp.test", "*.corp.test"]) {
    expect(await pullWith(noProxy)).toSucceed({ via: "direct" });
  }
});

const mistakes = [
  {
    name: "NO_PROXY has the registry's CIDR, but the pull is by name",
    registry: "registry.corp.test",
    broken: (lab: Lab) => lab.addressOf("registry.corp.test").replace(/\d+$/, "0/24"),
    fixed: "registry.corp.test",
    about: {
      cause: "A CIDR in NO_PROXY matches only a host that is written as an address. Names are not resolved for it.",
      fix: "List the registry's name.",
      report: "kubernetes-sigs/kind#1304",
    },
  },
  {
    name: "NO_PROXY is separated by semicolons",
    registry: "registry.corp.test",
    broken: () => "localhost;.corp.test",
    fixed: "localhost,.corp.test",
    about: {
      cause: "The list has semicolons, as on Windows, so Go reads it as one entry.",
      fix: "Separate the entries with commas.",
      report: "podman-desktop/podman-desktop#10949",
    },
  },
  {
    name: "NO_PROXY has .corp.test, but the host is corp.test",
    registry: "corp.test",
    broken: () => ".corp.test",
    fixed: "corp.test",
    about: {
      cause: "An entry with a leading dot matches the hosts below a domain, but not the domain itself.",
      fix: "Drop the dot, which then covers both.",
    },
  },
];

for (const { name, registry, broken, fixed, about } of mistakes) {
  scenario(name, { about }, async ({ lab }) => {
    lab.proxy.deny(registry);
    const pullWith = await nodeThatPullsFrom(lab, registry);

    expect(await pullWith(broken(lab))).toFailWith("proxy-denied", { via: "proxy", message: "Forbidden" });
    expect(await pullWith(fixed)).toSucceed({ via: "direct" });
  });
}
