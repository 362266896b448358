import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { project } from "../../../test/testing/cli.js";
import { redact } from "../../formats/secrets/redactor.js";
import { timedOut } from "../../report/testing/results.js";
import { commentOut, editLine } from "../../diagnosis/edit/files.js";
import { writeOutput } from "./index.js";
import { dropIn, file, onVersion, observation, reproduction, setupOf } from "./testing/reproductions.js";

const proxy = "HTTPS_PROXY=http://proxy.corp.test:3128";
const cri = 'plugins."io.containerd.grpc.v1.cri"';

/** By file: its first line, and lines that hold a value under a name. */
const hosts = {
  [dropIn]: {
    role: "drop-in",
    top: "[Service]",
    plants: [
      (name, value) => `Environment=${name}=${value}`,
      (name, value) => `Environment="${name}=a ${value}" "${proxy}"`,
      (name, value) => `Environment="${proxy}" \\\n  ${name}=${value}`,
      (name, value) => `Environment="${proxy}" # ${name} is ${value}`,
      (name, value) => `${name}=${value}`,
      (name, value) => `; ${name} ${value}`,
      (name, value) => `ExecStartPre=/usr/bin/${name} --${name} \\\n ${value}`,
      (name, value) => `Environment=HTTP_PROXY=http://${name}:${value}@proxy.corp.test:3128`,
    ],
  },
  "/etc/default/containerd": {
    role: "environment-file",
    top: proxy,
    plants: [
      (name, value) => `export ${name}=${value}`,
      (name, value) => `${name}="a\n${value}"`,
      (name, value) => `# ${name}=${value}`,
      (name, value) => `${proxy} ${name}='${value}'`,
      (_, value) => `FTP_PROXY=http://${value}@proxy.corp.test`,
      (name, value) => `HTTP_PROXY=http://proxy.corp.test/?${name}=${value}`,
    ],
  },
  "/etc/profile.d/proxy.sh": {
    role: "profile",
    top: `export ${proxy}`,
    plants: [(name, value) => `${name} ${value}`, (name, value) => `export ${proxy}; export ${name}=${value}`],
  },
  "/etc/containerd/config.toml": {
    role: "containerd-config",
    top: "version = 2",
    plants: [
      (name, value) => `[${name}]\n${name} = "${value}"`,
      (name, value) => `[${cri}.registry.configs.${name}.auth]\nusername = "${value}" # ${value}`,
      (name, value) => `[${cri}.registry.auths.${name}]\npassword = '{"${name}":"${value}"}'`,
      (name, value) => `[${cri}.registry.auths.${name}]\nidentitytoken = “${value}”`,
    ],
  },
  "/etc/containerd/certs.d/quay.io/hosts.toml": {
    role: "hosts-toml",
    top: 'server = "https://quay.io"',
    plants: [
      (name, value) => `[host."https://${name}.test".header]\n${name} = "${value}"`,
      (name, value) => `[host."https://${name}.test"]\nheader = { ${name} = [\n  "${value}",\n] }`,
    ],
  },
};

const echoes = [
  (name, value) => `Ignoring invalid environment assignment 'export ${name}=${value}': /etc/default/containerd`,
  (name, value) => `Invalid syntax, ignoring: "${proxy}" "${name}=a ${value}`,
  (_, value) => `Invalid environment assignment, ignoring: ${value}`,
  (name, value) => `Get "https://blobs.test/a?${name}=${value}": EOF`,
  (_, value) => `parse "http://${value}@proxy.corp.test": EOF`,
];

const names = fc.stringMatching(/^[a-dF-Z][a-z]{4,9}$/);
/** Its first eight characters are what is looked for. */
const values = fc.stringMatching(/^Q[a-zA-Z]{7}[a-zA-Z0-9+/_.-]{0,20}$/);
const planted = (plants) => fc.record({ plant: fc.constantFrom(...plants), name: names, value: values });
const written = ({ plant, name, value }) => plant(name, value);

async function outputsOf(whole, folder) {
  const verdict = await writeOutput(whole, folder);
  return [verdict, ...readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))].join("\n");
}

test("no value under any name is in any output, even if its line is blamed and changed", async (context) => {
  const folder = project(context);
  const inFiles = fc.tuple(...Object.values(hosts).map(({ plants }) => planted(plants)));
  const property = fc.asyncProperty(inFiles, planted(echoes), fc.nat(2), async (plantings, echo, offset) => {
    const files = Object.entries(hosts).map(([path, { role, top }], index) =>
      file(`${top}\n${written(plantings[index])}\n`, path, { role }),
    );
    const line = 1 + offset;
    const fixes = [(one) => commentOut(one, line), (one) => editLine(one, line, (text) => ` ${text}`)];
    const causes = files.map(({ path }) => ({ code: "typo", file: path, line, explanation: "A typo." }));
    const observed = observation({ ...timedOut, message: written(echo), journal: written(echo) });
    const outcomes = fixes.map((fix, index) => onVersion(`1.${index}`, setupOf(files.map(fix)), { causes, observed }));
    const logged = { kind: "unknown", message: written(echo), source: "log:1" };
    const output = await outputsOf(reproduction(setupOf(files), outcomes, { logged }), folder);
    const starts = [...plantings, echo].map(({ value }) => value.slice(0, 8));
    expect(
      output
        .split("\n")
        .filter((text) => starts.some((start) => text.includes(start)))
        .map((text) => text.slice(0, 200)),
    ).toEqual([]);
    expect(output).toContain(proxy);
    expect(redact(written(echo))).not.toContain(echo.value.slice(0, 8));
  });
  await fc.assert(property, { seed: 3, numRuns: 50, endOnFailure: true });
});

test("a value that a program repeats is masked in plain, in base64 and percent-encoded", async (context) => {
  const folder = project(context);
  const inAFile = fc
    .constantFrom(...Object.keys(hosts))
    .chain((path) => fc.tuple(fc.constant(path), planted(hosts[path].plants)));
  const property = fc.asyncProperty(inAFile, async ([path, planting]) => {
    const value = `${planting.value.slice(0, 8)}7k2`;
    const files = [file(`${hosts[path].top}\n${written({ ...planting, value })}\n`, path, { role: hosts[path].role })];
    const spellings = [value, btoa(value), Buffer.from(value).toString("hex").replace(/../g, "%$&")];
    const message = `saw ${spellings.join(" and ")}`;
    const outcomes = [
      onVersion("1.7", undefined, { observed: observation({ ...timedOut, message, journal: message }) }),
    ];
    const output = await outputsOf(
      reproduction(setupOf(files), outcomes, { logged: { kind: "unknown", message, source: "log:1" } }),
      folder,
    );
    expect(output).toContain("saw *** and *** and ***");
    expect(spellings.filter((spelling) => output.includes(spelling))).toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns: 50, endOnFailure: true });
});
