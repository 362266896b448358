import { BuildFailure, type BuildLog } from "./build-log.js";
import { missingFile } from "./remedies.js";
import { mirrorSetting } from "./settings.js";

export const debianArchive = "http://archive.debian.org/debian";
const expiredIndex = /^E: Release file for .* is expired/m;

/** Where apt takes a suite's `main` from. */
export interface PackageSource {
  /** It may hold a password. With none, it is the base's own mirror, or Debian's. */
  mirror?: string;
  /** Whether apt refuses an index that has expired. */
  checksDates: boolean;
}

/** Runs `install` on the mirror, and again for each sign of a suite's age: an expired index, or files that are gone. */
export async function withPackageSource<T>(log: BuildLog, install: (source: PackageSource) => Promise<T>): Promise<T> {
  const source: PackageSource = { mirror: mirrorSetting(), checksDates: true };
  for (;;) {
    try {
      return await install(source);
    } catch (error) {
      if (!(error instanceof BuildFailure)) throw error;
      if (source.checksDates && expiredIndex.test(log.text)) {
        log.changeCourse("the mirror's package index has expired; using it anyway, with signatures still checked");
        source.checksDates = false;
      } else if (source.mirror !== debianArchive && missingFile.test(log.text)) {
        log.changeCourse(`the mirror lacks this suite or its packages; turning to ${debianArchive}`);
        source.mirror = debianArchive;
      } else throw error;
    }
  }
}
