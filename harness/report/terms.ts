// pullrig's own terms, as --help and the reports define them.

export const cellDefinition = "A cell is one scenario on one containerd version.";

export const rigErrorDefinition = "A rig error is a failure of pullrig's own lab, and says nothing about the scenario.";

export const passMeaning = "means that the scenario's expectations held, even where it expects a pull to fail.";

export const changeMeaning = "marks a cell that changed since the baseline.";

export const differenceMeaning = "marks a scenario that behaves differently between containerd versions.";
