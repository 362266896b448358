/** The versions of containerd that have each behaviour. The table of differences names the upstream files that say so. */
export const versionsWith = {
  defaultFolder: ">=1.6.17",
  optionalHostTable: ">=1.7.32",
  pauseLoginLost: "2.0.0",
  transferService: ">=2.1",
  defaultConfigPath: ">=2.2",
  configVersion4: ">=2.3",
};
