import {
  charmDropIn,
  charmOptions,
  containerdOptions,
  isContainerdCharm,
  renderCharm,
  type Bundle,
} from "../../runtimes/containerd/juju-charm.js";
import { renderRegistries } from "../../runtimes/containerd/juju-registries.js";
import { configPath } from "../../../runtimes/containerd/paths.js";
import { placeOf } from "../../../formats/node-file.js";
import type { Intake } from "../intake.js";
import { hasKey, type Form } from "./form.js";
import { withoutModelTable } from "./juju-model.js";
import { documentsOf, wrapperLines } from "./wrapper.js";

export const jujuBundle: Form = {
  recognises: (file) => hasKey(file, "applications") || (hasKey(file, "services") && hasKey(file, "charm")),

  read(file, intake) {
    for (const document of documentsOf(file, intake, withoutModelTable(wrapperLines(file, intake.limits)))) {
      const applications = ["applications", "services"].flatMap((key) => document.get(key).entries());
      if (applications.length === 0) continue;
      const bundle: Bundle = { file: file.label, overlay: true, applications: [] };
      for (const [name, application] of applications) {
        const charm = application.get("charm").text();
        if (charm) bundle.overlay = false;
        const options = charmOptions.flatMap((key) => {
          const setting = application.get("options").get(key).placed();
          return setting ? [[key, setting] as const] : [];
        });
        const isContainerd = isContainerdCharm(charm?.trim() ?? name);
        bundle.applications.push({ name, where: application.where, isContainerd, options: new Map(options) });
      }
      intake.juju.bundles.push(bundle);
    }
  },
};

function addCustomRegistries(intake: Intake): void {
  const option = containerdOptions(intake.juju)?.get("custom_registries");
  if (!option?.value) return;
  const what = `${placeOf(option)}: custom_registries`;
  if (intake.roots.some((root) => root.glob(configPath).length > 0))
    return intake.note("ignored", `${what}, since the input has the ${configPath} that the charm wrote`);
  const files = renderRegistries(option, intake.limits.yamlValues);
  if (!files) return void intake.unusable.push(`${what} (it is not a JSON list of objects that each have a url)`);
  for (const file of files) intake.add(file);
  if (files.length > 0)
    intake.note(
      "assumptions",
      `The charm writes custom_registries to ${configPath} as mirrors, each with its credentials and TLS settings under its URL's host.`,
    );
}

/** This runs once all inputs are read, since a bundle and its model can come in any order. */
export function addCharmDropIn(intake: Intake): void {
  const { juju, roots, limits, customer } = intake;
  if (juju.bundles.length === 0 && juju.model.size === 0) return;
  const { dropIn, outside = [] } = renderCharm(juju, {
    alreadyWritten: roots.some((root) => root.glob(charmDropIn).length > 0),
    mostBytes: limits.fileBytes,
    note: (list, note) => intake.note(list, note),
  });
  if (dropIn) intake.add({ ...dropIn, path: charmDropIn, role: "drop-in" });
  customer.outsideSettings.push(...outside);
  addCustomRegistries(intake);
}
