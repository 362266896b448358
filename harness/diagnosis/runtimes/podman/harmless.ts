// The settings of podman and CRI-O that do not affect a pull, from containers.conf(5), crio.conf(5) and their kin.
import { readByRuntimes } from "../../sanitize/service-settings.js";
import { HarmlessList } from "../../sanitize/settings.js";

const plainStore = "|overlay|vfs";

export const harmlessInRegistries = new HarmlessList({ "": "credential-helpers=containers-auth.json" });

export const harmlessInContainers = new HarmlessList({
  "": "env containers.* network.* machine.* secrets.* farms.* podmansh.*",
  engine: `env=(?!(${readByRuntimes})=).* cgroup_manager conmon_* events_* runtime* hooks_dir cdi_spec_dirs infra_*
    init_path helper_binaries_dir lock_type num_locks namespace network_cmd_* no_pivot_root detach_keys stop_timeout
    exit_command_delay service_timeout static_dir tmp_dir volume_* database_backend compose_* compression_* add_compression
    image_default_format image_build_format image_volume_mode image_parallel_copies healthcheck_events pod_exit_policy
    kube_generate_type enable_port_reservation machine_enabled retry retry_delay ssh_config service_destinations.*
    remote=false pull_policy=missing|always|newer image_default_transport=docker://`,
});

export const harmlessInStorage = new HarmlessList({
  storage: `driver=${plainStore} runroot graphroot rootless_storage_path transient_store options.additionalimagestores=
    options.pull_options.* options.mountopt options.overlay.mountopt options.overlay.mount_program options.thinpool.*`,
});

export const harmlessInCrio = new HarmlessList({
  crio: `root runroot log_dir version_file* clean_shutdown_file internal_* storage_driver=${plainStore} storage_option
    api.* runtime.* network.* metrics.* tracing.* stats.* nri.* checkpoint_restore.*`,
  "crio.image": `pause_command pinned_images image_volumes auto_reload_registries oci_artifact_mount_support
    namespaced_auth_dir default_transport=docker:// big_files_temporary_dir=
    signature_policy_dir=/etc/crio/policies pull_progress_timeout=0s?
    short_name_mode=enforcing`,
});

export const harmlessCrioFlags = new HarmlessList({
  "": "ExecStart=crio log* l enable-metrics metrics-* *tracing* cgroup-manager conmon* cni-* stream-* selinux root runroot",
});

/** Nearly all of podman's flags and a Quadlet's keys describe the container, so here it is the others that are listed. */
export const podmanPullOption =
  /^(authfile|creds|platform|arch|os|variant|signature-?policy|registries-conf|decryption-?key|storage-driver|remote|url|connection|(containersconf)?module|globalargs)$/i;
