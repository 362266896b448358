import { placeOf } from "../../../formats/node-file.js";
import { environmentDropIn } from "../../../formats/systemd/environment-drop-in.js";
import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import { crioService } from "../../runtimes/cri-o/places.js";
import { hasKey, type Form } from "./form.js";
import { documentsOf } from "./wrapper.js";

const keys = { HTTP_PROXY: "httpProxy", HTTPS_PROXY: "httpsProxy", NO_PROXY: "noProxy" };
const renderedBy = "OpenShift's installer";

/** Only the proxy and the trust bundle are read, so the pull secret and keys go no further. */
export const installConfig: Form = {
  recognises: (file) => hasKey(file, "baseDomain|pullSecret|additionalTrustBundle|httpsProxy|httpProxy"),

  read(file, intake) {
    for (const config of documentsOf(file, intake)) {
      const proxy = config.get("proxy");
      const variables = Object.entries(keys).flatMap(([name, key]) => {
        const value = proxy.get(key).placed()?.value;
        return value ? [[name, value] as const] : [];
      });
      if (variables.length > 0) {
        const path = `${localDropInFolder(crioService.unit)}/10-default-env.conf`;
        const content = Buffer.from(environmentDropIn(Object.fromEntries(variables)));
        intake.add({ path, role: "drop-in", content, source: proxy.where, renderedBy });
        intake.note(
          "assumptions",
          `The proxy at ${proxy.where} reaches CRI-O through ${path}, without the cluster's own additions to noProxy.`,
        );
      }
      const bundle = config.get("additionalTrustBundle").placed();
      if (bundle?.value) {
        const path = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt";
        intake.add({
          path,
          role: "certificate",
          content: Buffer.from(`${bundle.value}\n`),
          source: placeOf(bundle),
          renderedBy,
        });
      }
    }
    intake.note("ignored", `${file.label}: everything except proxy and additionalTrustBundle`);
  },
};
