import { hasKey, type Form } from "./form.js";
import { charmOptions, type Bundle } from "./juju-charm.js";
import { withoutModelTable } from "./juju-model.js";
import { wrapperLines } from "./yaml-text.js";
import { readYaml } from "./yaml.js";

export const jujuBundle: Form = {
  recognises: (file) => hasKey(file, "applications") || (hasKey(file, "services") && hasKey(file, "charm")),

  read(file, intake) {
    for (const document of readYaml(file, intake, withoutModelTable(wrapperLines(file, intake.limits)))) {
      const applications = ["applications", "services"].flatMap((key) => document.get(key).entries());
      if (applications.length === 0) continue;
      const bundle: Bundle = { file: file.label, overlay: true, applications: [] };
      for (const [name, application] of applications) {
        const charm = application.get("charm").text();
        if (charm) bundle.overlay = false;
        const options = charmOptions.flatMap((key) => {
          const setting = application.get("options").get(key).setting();
          return setting ? [[key, setting] as const] : [];
        });
        const isContainerd = /(^|[:/])containerd(-\d+|\.charm|\/)?$/.test(charm?.trim() ?? name);
        bundle.applications.push({ name, where: application.where, isContainerd, options: new Map(options) });
      }
      intake.juju.bundles.push(bundle);
    }
  },
};
