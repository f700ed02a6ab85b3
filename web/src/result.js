// What came of one command, and whether that still holds.

import { folderOf, isHidden, nameOf, only } from "./files.js";
import { isSame } from "./merge.js";

/** @import { Outcome } from "./command.js" */
/** @import { Files } from "./files.js" */

export class Result {
  /**
   * @param {string} command
   * @param {Outcome} outcome
   * @param {Files} basis The sources that it rests on, as they were.
   */
  constructor(command, { told, printed, written, next, error }, basis) {
    this.command = command;
    this.text = told + printed;
    this.files = only(written, (path) => !isHidden(path));
    this.next = next;
    this.error = error;
    this.basis = basis;
  }

  /** The path of the file called `name` that it wrote. @param {string} name */
  find(name) {
    return [...this.files.keys()].find((path) => nameOf(path) === name);
  }

  /** The folder of the run, if it is one that can be compared. */
  get run() {
    const path = this.find("results.json") ?? this.find("real.json");
    return path === undefined ? undefined : { path, folder: folderOf(path) || "." };
  }

  /** The sources that have changed since. @param {Files} files */
  outdatedBy(files) {
    return [...this.basis.keys()].filter((path) => !isSame(this.basis.get(path), files.get(path)));
  }
}
