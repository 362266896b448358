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
  expect(verdict).toMatch(/^Reproduced, with a proved fix: quay.io\/acme\/app:1\n\nOn containerd 1.6.0 and 1.7.0\n/);
  expect(verdict).toContain(`Cause: ${dropIn}:2\n    | Enviroment=NO_PROXY=a\n`);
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
  expect(verdict).toContain("fix.diff has the one for 1.6 and 1.7");
});

test("a pull that works lists the options not yet in use, and leaves no earlier fix behind", async (context) => {
  const { folder } = await handedOver(context, reproduction(broken, [onVersion("1.7", fixed)]));
  const works = { observed: observation(), failure: null, route: "proxy", reproduced: false };
  const whole = reproduction({ ...fixed, client: "ctr" }, [onVersion("1.7", undefined, works)]);
  const { verdict, files, json } = await handedOver(context, whole, folder);
  expect(verdict).toMatch(/^Not reproduced under these assumptions[^]*Direct traffic is dropped[^]*--intercept/);
  expect(verdict).not.toContain("--client");
  expect(files["fix.diff"]).toBe("");
  expect(json.results[0].fix).toMatchObject({ proved: false, diff: "" });
});

test("a failure that is not the log's is no reproduction", async (context) => {
  const outcomes = [onVersion("1.7", undefined, { reproduced: false, matchesLog: false })];
  const logged = { kind: "proxy-denied", message: "Forbidden" };
  const { verdict } = await handedOver(context, reproduction(broken, outcomes, { logged, verdict: "cannot-tell" }));
  expect(verdict).toMatch(/^Cannot tell[^]*log shows proxy-denied, so this different failure does not count/);
});

test("a failure that no rule explains is shown with its evidence", async (context) => {
  const observed = observation({ ...timedOut, message: "\x1b[2Jno\n::error::x" });
  const { verdict } = await handedOver(context, reproduction(broken, [onVersion("1.7", undefined, { observed })]));
  expect(verdict).toMatch(/No rule explains[^]*\\x1b\[2Jno/);
  expect(verdict).not.toMatch(/^\s*::/m);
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
  expect(verdict).toMatch(/written by Juju's containerd charm[^]*passwords in the input were masked/);
});
