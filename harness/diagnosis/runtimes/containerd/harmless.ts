// The settings of containerd 1.4 to 2.3 that do not affect a pull, from `containerd config default` and its manual.
import { HarmlessList } from "../../sanitize/settings.js";

/** Any other snapshotter fetches layers by itself, or needs a disk that the lab cannot check. */
export const plainSnapshotter = String.raw`|overlayfs|native|\$\{SNAPSHOTTER\}`;
const usualSocket = String.raw`|(/var)?/run/(k[03]s/)?containerd(/containerd)?\.sock|(\$\{SNAP_COMMON\}|/var/snap/microk8s/common)/run/containerd\.sock`;
const messageSize = String.raw`0|\d{7,}`;
const server = `address=${usualSocket} max_*_message_size=${messageSize} uid gid tcp_*`;

export const harmlessInConfig = new HarmlessList({
  "": String.raw`root state temp plugin_dir oom_score subreaper ttrpc.* debug.* metrics.* cgroup.* timeouts.*
    imports=.*[*?].* required_plugins=(.*\.)?cri
    disabled_plugins=(.*\.)?(aufs|blockfile|btrfs|devmapper|erofs|zfs|nri|opt|restart|tracing|otlp|cgroups)
    stream_processors.io.containerd.ocicrypt.* proxy_plugins.*.type=snapshot|sandbox proxy_plugins.*`,
  grpc: server,
  "plugins.io.containerd.server.v1.grpc": server,
  // A snapshotter that fails to load takes every service with it, even if nothing uses it.
  "plugins.io.containerd.snapshotter.v1": "erofs.enable_fsverity=false devmapper.pool_name= blockfile.scratch_file=",
  "plugins.io.containerd": `server.* gc.* internal.* metadata.* metrics.* monitor.* nri.* runtime.* shim.* tracing.*
    snapshotter.* differ.* service.v1.tasks-service.* service.v1.diff-service.default=walking
    service.v1.diff-service.sync_fs transfer.v1.local.max_concurrent_uploaded_layers
    transfer.v1.local.unpack_config.platform=linux/(amd64|arm64) transfer.v1.local.unpack_config.differ=|walking
    image-verifier.v1.bindir.bin_dir=/opt/containerd/image-verifier/bin image-verifier.v1.bindir.*verifier*`,
  // These are the plugins' names in version 1 of the config.
  plugins: "linux.* cgroups.* opt.* restart.* scheduler.* diff-service.default=walking",
  // CRI does not load with some values of settings that are otherwise only for containers.
  "plugins.*": String.raw`*_all_devices_allowed=false runtimes.* default_runtime.* untrusted_workload_runtime.* cni.* x509_key_pair_streaming.*
    snapshotter=${plainSnapshotter} default_runtime_name=|runc|crun|nvidia|neuron|\$\{RUNTIME\} systemd_cgroup=false
    image_decryption.key_model no_pivot=false stream_* stats_* disable_tcp_service enable_tls_streaming enable_selinux
    selinux_category_range max_container_log_line_size disable_cgroup disable_apparmor disable_proc_mount
    restrict_oom_score_adj unset_seccomp_profile *_hugetlb_controller ignore_* device_ownership_from_security_context
    enable_unprivileged_* netns_mounts_under_state_dir enable_cdi cdi_spec_dirs drain_exec_sync_io_timeout enable_criu
    enable_experimental_restore_via_create tls.cert_file= tls.key_file= tls.ca_file=`,
});

/** `--config` enters the lab, if its file was given. */
export const harmlessFlags = new HarmlessList({
  "": `ExecStart=containerd log-level l root state address=${usualSocket} a=${usualSocket}`,
});
