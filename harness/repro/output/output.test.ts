import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { project } from "../../../test/testing/cli.js";
import { packagePath } from "../../support/paths.js";
import { timedOut } from "../../report/testing/results.js";
import { writeOutput } from "./index.js";
import { reproSchema } from "./repro-schema.js";
import { dropIn, file, onVersion, observation, reproduction, setupOf } from "./testing/reproductions.js";

const broken = setupOf([file("[Service]\nEnviroment=NO_PROXY=a\n")]);
const fixed = setupOf([file("[Service]\nEnvironment=NO_PROXY=a\n")]);

async function handedOver(context, whole, folder = project(context)) {
  const verdict = await writeOutput(whole, folder);
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  const json = JSON.parse(files["repro.json"]);
  expect(new Ajv().compile(reproSchema.toJSONSchema({ io: "input", target: "draft-7" }))(json)).toBe(true);
  return { verdict, files, json, folder };
}

const pageIn = (files) => JSON.parse(/id="page">(.*?)<\/script>/s.exec(files["report.html"])[1]).repro;

test("the published schema is fresh (vitest's --update renews it)", async () => {
  const published = packagePath("schemas/repro.schema.json");
  const json = await format(JSON.stringify(reproSchema.toJSONSchema({ io: "input", target: "draft-7" })), {
    ...(await resolveConfig(published)),
    parser: "json",
  });
  await expect(json).toMatchFileSnapshot(published);
});

test("versions that agree are told once, with the line and the diff", async (context) => {
  const { verdict } = await handedOver(
    context,
    reproduction(broken, [onVersion("1.6", fixed), onVersion("1.7", fixed)]),
  );
  expect(verdict).toMatch(/^Proved: .*\n.*fails on containerd 1.6.0 and 1.7.0\.\n/);
  expect(verdict).toContain(`Cause: ${dropIn}:2\n  | Enviroment=NO_PROXY=a\n`);
  expect(verdict.match(/\+Environment=NO_PROXY=a/g)).toHaveLength(1);
});

test.for([
  ["a profile", "/etc/profile.d/proxy.sh", "profile", { restart: false, login: true }],
  ["/etc/environment", "/etc/environment", "login-environment", { restart: false, login: true }],
  ["an /etc/environment that the unit loads", "/etc/environment", "environment-file", { restart: true, login: true }],
  ["a drop-in file", dropIn, "drop-in", { restart: true, login: false }],
])("what makes a fix to %s take effect", async ([, path, role, needed], context) => {
  const [before, after] = ["HTTP_PROXY", "HTTPS_PROXY"].map((name) =>
    setupOf([file(`${name}=http://proxy.corp.test:3128\n`, path, { role })], {
      client: "nerdctl",
      clientShell: "login",
    }),
  );
  const { verdict, files } = await handedOver(context, reproduction(before, [onVersion("1.7", after)]));
  for (const text of [verdict, files["fix.diff"]])
    expect({ restart: text.includes("systemctl restart"), login: text.includes("Log in again") }).toEqual(needed);
});

test("fix.diff serves most versions, and repro.json keeps each fix", async (context) => {
  const other = setupOf([file("[Service]\nEnvironment=NO_PROXY=b\n")]);
  const outcomes = [onVersion("1.4", other), onVersion("1.6", fixed), onVersion("1.7", fixed)];
  const { files, json, verdict } = await handedOver(context, reproduction(broken, outcomes));
  expect(files["fix.diff"]).toContain("+Environment=NO_PROXY=a");
  expect(json.diffFor).toEqual(["1.6", "1.7"]);
  expect(json.results[0].fix.diff).toContain("+Environment=NO_PROXY=b");
  expect(verdict).toContain("This one is for containerd 1.6 and 1.7");
  expect(json.findings[0].fix.diff).toBe(json.results[1].fix.diff);
});

test("a pull that works lists the options not yet in use, and leaves no earlier fix behind", async (context) => {
  const { folder } = await handedOver(context, reproduction(broken, [onVersion("1.7", fixed)]));
  const works = { observed: observation(), failure: null, route: "proxy", reproduced: false };
  const whole = reproduction({ ...fixed, client: "ctr" }, [onVersion("1.7", undefined, works)]);
  const { verdict, files, json } = await handedOver(context, whole, folder);
  expect(verdict).toMatch(/^Works: [^]*sudo ctr images pull quay.io\/acme\/app:1/);
  expect(verdict).not.toMatch(/Direct traffic is dropped|--intercept|proxy.conf/);
  expect(pageIn(files)).toMatchObject({
    assumptions: ["Direct traffic is dropped."],
    toTry: expect.arrayContaining([expect.stringMatching(/^--intercept/)]),
  });
  expect(pageIn(files).toTry.join()).not.toContain("--client");
  expect(files["fix.diff"]).toBe("");
  expect(json.results[0].fix).toMatchObject({ proved: false, diff: "" });
});

const logged = { kind: "proxy-denied", message: "Head quay.io: Forbidden", source: "node.log:7" };
const nextCheck = { command: "sudo sh collect.sh --probe quay.io/acme/app:1", meanings: ["Give repro its archive."] };
const typo = { code: "typo", file: dropIn, line: 2, explanation: "The line has a typo.", remedy: { setup: fixed } };

test("cannot-tell quotes the customer's error, not the lab's, and says what to get", async (context) => {
  const outcomes = [onVersion("1.7", undefined, { reproduced: false, matchesLog: false })];
  const whole = reproduction(broken, outcomes, {
    logged,
    nextCheck,
    verdict: "cannot-tell",
    unexplained: [{ source: logged.source, text: logged.message }],
  });
  const { verdict, files } = await handedOver(context, whole);
  expect(verdict).toMatch(/^Cannot tell.*\n.*fails with another error[^]*customer's error, from node.log:7/);
  for (const text of [verdict, files["note.txt"]]) {
    expect(text.split(logged.message)).toHaveLength(2);
    expect(text).toContain(nextCheck.command);
    expect(text).not.toContain("i/o timeout");
  }
});

test("with no error from the customer, the lab's is called the lab's", async (context) => {
  const observed = observation({ ...timedOut, message: "\x1b[2Jno ##[error]x" });
  const { verdict, files } = await handedOver(
    context,
    reproduction(broken, [onVersion("1.7", undefined, { observed })]),
  );
  expect(verdict).toContain("The lab's error, since the customer sent none:\n  \\x1b[2Jno #\\x23[error]x");
  expect(files["note.txt"]).toMatch(/Our test system reported:[^]*We do not know why yet/);
  expect(pageIn(files).stories[0].evidence).toContain("[2Jno");
});

test.for([
  ["reproduced", "reproduced", /Likely cause[^]*Fix, not proved/, /could not confirm a fix[^]*may not be enough/],
  ["diagnosed", "seen", /own evidence: [^]*Fix, not tested/, /not reproduced the failure[^]*may not be enough/],
  ["cannot-tell", "likely", /Possible cause[^]*Fix, if that is/, /have not confirmed[^]*change nothing yet/],
])("%s says no more than a finding that is %s", async ([name, basis, printed, noted], context) => {
  const whole = reproduction(broken, [], { verdict: name, logged, findings: [{ ...typo, basis }] });
  const { verdict, files, json } = await handedOver(context, whole);
  expect(verdict).toMatch(printed);
  expect(verdict).toContain(`In ${dropIn}, at line 2:\n    -Enviroment=NO_PROXY=a\n    +Environment=NO_PROXY=a`);
  expect(verdict).toContain("by hand, as root. Remove each line marked -");
  expect(verdict).not.toMatch(/Proved|proved in|< fix.diff/);
  expect(files["note.txt"]).toMatch(noted);
  expect(files["fix.diff"]).toBe("");
  expect(json.findings).toMatchObject([{ basis, fix: { steps: [{ do: "apply-diff" }, { do: "restart" }] } }]);
});

test("the note is complete with no other file, and uses none of our own words", async (context) => {
  const restsOn = ["The lab's mirror has the image, and so does the customer's at lab.corp.test."];
  const whole = reproduction(broken, [onVersion("1.7", fixed)], { logged, restsOn });
  const { files, verdict } = await handedOver(context, whole);
  const parts = [
    logged.message,
    `${dropIn}, line 2`,
    "your",
    "lab.corp.test",
    "+Environment=",
    "restart containerd",
    "crictl pull",
  ];
  expect(files["note.txt"]).toMatch(new RegExp(parts.map((part) => part.replace("+", "\\+")).join("[^]*")));
  expect(files["note.txt"]).not.toMatch(/pullrig|\blab |lab's|customer|repro/);
  expect(verdict.split("\n")[2]).toBe(`This rests on: ${restsOn[0]}`);
});

test("a crowded answer fits a screen, and says what the page has besides", async (context) => {
  const many = (make) => Array.from({ length: 30 }, (_, index) => make(index));
  const whole = reproduction(broken, [onVersion("1.7", fixed)], {
    verdict: "reproduced",
    logged: { ...logged, message: `start ${"failed to wrap:\n".repeat(200)}the cause` },
    nextCheck,
    doubts: many((n) => `Doubt ${n}.`),
    warnings: many((n) => `Warning ${n}.`),
    unexplained: many((n) => ({ source: `config.toml:${n}`, text: "setting" })),
    findings: [
      { ...typo, basis: "reproduced" },
      ...many((n) => ({ ...typo, code: `c${n}`, basis: "likely", remedy: undefined })),
    ],
  });
  const { verdict, files } = await handedOver(context, whole);
  expect(verdict.split("\n").length).toBeLessThanOrEqual(28);
  expect(verdict).toMatch(/start .*… .*the cause\n[^]*Unexplained \(29 more[^]*report.html has 30 more findings/);
  expect(pageIn(files).findings).toHaveLength(31);
  expect(pageIn(files).unexplained).toHaveLength(30);
});

test.for([
  [{ client: "docker", runtime: { name: "docker", unit: "docker.service" } }, "sudo docker pull quay.io/acme/app:1"],
  [{ runtime: { name: "k3s", unit: "k3s.service" } }, "sudo k3s crictl pull quay.io/acme/app:1"],
  [{ client: "podman", clientShell: "login", shortName: "app:1" }, "podman pull app:1"],
  [
    {
      client: "ctr",
      clientArgs: ["--hosts-dir", "/my certs"],
      clientEnv: { https_proxy: "http://bob:Zeb'ra9@p.test" },
    },
    "sudo env 'https_proxy=http://bob:***@p.test' ctr images pull --hosts-dir '/my certs' quay.io/acme/app:1",
  ],
  [{ imageIsMadeUp: "wholly" }, "sudo systemctl status --no-pager containerd"],
])("the check for %j is by the customer's own client", async ([fields, command], context) => {
  const whole = reproduction({ ...broken, ...fields }, [onVersion("1.7", { ...fixed, ...fields })]);
  expect((await handedOver(context, whole)).verdict).toContain(`\n  ${command}\n`);
});

test("a credential provider is checked through the kubelet, which alone asks it", async (context) => {
  const remedy = { setup: broken, caveats: ["Run it by hand."] };
  const findings = [{ ...typo, code: "credential-provider-failed", remedy, basis: "seen" }];
  const { verdict } = await handedOver(context, reproduction(broken, [], { verdict: "diagnosed", logged, findings }));
  expect(verdict).toContain("kubectl get pods");
  expect(verdict).not.toContain("crictl");
});

test("with no fix there is nothing to check", async (context) => {
  const findings = [{ ...typo, remedy: undefined, basis: "seen" }];
  const { verdict } = await handedOver(context, reproduction(broken, [], { verdict: "diagnosed", logged, findings }));
  expect(verdict).toContain("The line has a typo.");
  expect(verdict).not.toContain("Check it");
});

test("a script that edits a secret line is in the note, and not in the terminal", async (context) => {
  const [before, after] = ["Enviroment", "Environment"].map((key) =>
    setupOf([file(`[Service]\n${key}="HTTPS_PROXY=http://bob:Zebra9quartz@proxy.corp.test:3128"\n`)]),
  );
  const { verdict, files, json } = await handedOver(context, reproduction(before, [onVersion("1.7", after)]));
  expect(verdict).toContain("with the long command in note.txt");
  expect(verdict).not.toContain("sh -ec");
  expect(files["note.txt"]).toContain(json.findings[0].fix.command);
});

test("the further lines of a step stand under its text", async (context) => {
  const findings = [{ ...typo, remedy: { setup: broken, caveats: ["Do this.\nThen that."] }, basis: "seen" }];
  const { verdict } = await handedOver(context, reproduction(broken, [], { verdict: "diagnosed", logged, findings }));
  expect(verdict).toContain("\n  - Do this.\n    Then that.\n");
});

test("a long diff is cut in the terminal, and whole in the note", async (context) => {
  const lines = Array.from({ length: 40 }, (_, index) => `Environment=NO_PROXY=h${index}\n`);
  const long = setupOf([file(`[Service]\n${lines.join("")}`)]);
  const { verdict, files } = await handedOver(context, reproduction(broken, [onVersion("1.7", long)]));
  expect(verdict).toContain("… and 37 more lines, in report.html");
  for (const line of lines) expect(files["note.txt"]).toContain(`+${line}`);
});

test("a firewall that the search only sped up is no step of the fix", async (context) => {
  const quick = { ...fixed, network: { ...fixed.network, egress: "reject" } };
  const { json } = await handedOver(context, reproduction(broken, [onVersion("1.7", quick)]));
  expect(json.findings[0].fix.steps.map((step) => step.do)).toEqual(["apply-diff", "restart"]);
});

test.for(["Zebra9quartz", "Zebra#quartz", "Zebra quartz", "Zebra@quartz/Ωmega", 'Zebra"quartz', "Zq", "Zebra%quartz"])(
  "the password %s is in no output",
  async (password, context) => {
    const url = `http://bob:${password}@proxy.corp.test:3128`;
    const basic = Buffer.from(`bob:${password}`).toString("base64");
    const login = { user: "bob", password };
    const unit = (name) => [file(`[Service]\n${name}="HTTPS_PROXY=${url}"\n# was ${url}\n`)];
    const [start, end] = [password.split(/[#@ ]/)[0], password.split(/[#@ ]/).at(-1)];
    const echoes = password.length > 3 ? `port ":${start}", ${end}@proxy, ${encodeURIComponent(password)}` : "";
    const message = `parse ${JSON.stringify(url)}: sent ${basic} ${echoes}`;
    const observed = observation({ ...timedOut, message, journal: message });
    const setup = setupOf(unit("Enviroment"), { login, client: "ctr", clientEnv: { https_proxy: url } });
    const outcomes = [onVersion("1.7", setupOf(unit("Environment"), { login }), { observed })];
    const { verdict, files } = await handedOver(context, reproduction(setup, outcomes, { assumptions: [`At ${url}`] }));
    for (const text of [verdict, ...Object.values(files)]) {
      expect(text.replace(/sha256-\S+/g, "")).not.toMatch(/Zebra|quartz|Ωmega|Zq/);
      expect(text).not.toContain(basic);
    }
  },
);

test("a rendered file and masked passwords come with a word on applying the fix", async (context) => {
  const login = { user: "bob", password: "xxxxx" };
  const setup = setupOf([{ ...broken.files[0], renderedBy: "Juju's containerd charm" }], { login });
  const whole = reproduction(setup, [onVersion("1.7", fixed)]);
  const { verdict } = await handedOver(context, { ...whole, customer: { ...whole.customer, passwordsMasked: true } });
  expect(verdict).toMatch(/written by Juju's containerd charm[^]*passwords were masked/);
});
