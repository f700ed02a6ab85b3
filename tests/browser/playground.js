// Works the controls of one tab of the playground.

import assert from "node:assert/strict";

import { strFromU8, unzipSync } from "fflate";

/** @import { Page } from "playwright-core" */

export class Playground {
  /** Errors, unasked dialogs and requests to other hosts. @type {string[]} */
  trouble = [];
  /** @type {string | undefined} */
  #answer;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => this.trouble.push(String(error)));
    page.on("dialog", (dialog) => {
      if (this.#answer === undefined && dialog.type() !== "beforeunload")
        this.trouble.push(dialog.message());
      dialog.accept(this.#answer);
      this.#answer = undefined;
    });
    page.on("request", (request) => {
      if (!/^(about:|blob:|data:|http:..127\.0\.0\.1:)/.test(request.url()))
        this.trouble.push(request.url());
    });
  }

  /** Waits until `selector` matches. Tabs in the background draw no frames, so this asks by the clock. */
  async until(/** @type {string} */ selector, /** @type {string} */ text = "") {
    await this.page.waitForFunction(
      ([selector, text]) => document.querySelector(selector)?.textContent.includes(text),
      [selector, text],
      { polling: 10 },
    );
  }

  /** The status, once nothing runs or waits. */
  async settled() {
    await this.until("[data-state=ready]");
    return this.text("#status");
  }

  saved() {
    return this.until("[data-saved=true]");
  }

  /** Clicks a control, which must be there to click. `answer` goes to the question that it asks. */
  async click(
    /** @type {string} */ selector,
    /** @type {string | undefined} */ answer = undefined,
  ) {
    this.#answer = answer;
    const isUsable = await this.page.$eval(selector, (/** @type {HTMLElement} */ control) => {
      const isUsable = control.checkVisibility() && !control.matches(":disabled");
      control.click();
      return isUsable;
    });
    assert.ok(isUsable, `${selector} is hidden or disabled`);
  }

  /** Clicks, and returns the status once that is done. */
  async press(
    /** @type {string} */ selector,
    /** @type {string | undefined} */ answer = undefined,
  ) {
    await this.click(selector, answer);
    return this.settled();
  }

  /** Sets a field or a list as the user would. */
  async set(/** @type {string} */ selector, /** @type {string} */ value) {
    const found = await this.page.$eval(
      selector,
      (/** @type {HTMLInputElement | HTMLSelectElement} */ field, value) => {
        const options =
          field instanceof HTMLSelectElement ? [...field.options] : [{ value, text: value }];
        const option = options.find((it) => it.value === value || it.text === value);
        field.value = option?.value ?? "";
        for (const name of ["input", "change"]) field.dispatchEvent(new Event(name));
        return Boolean(option);
      },
      value,
    );
    assert.ok(found, `${selector} offers no ${value}`);
  }

  /** @param {string} command */
  async run(command) {
    await this.set("#command", command);
    return this.press("#run");
  }

  /** Stops the run that the work called `title` opens with. @param {string} title */
  async skipRun(title) {
    await this.until("#title", title);
    await this.page.$eval("#stop", (/** @type {HTMLElement} */ stop) => stop.click());
    await this.settled();
  }

  /** Opens an example, to be run on two processors. @param {string} name */
  async example(name) {
    await this.set("#example", name);
    await this.click("#example-form button");
    await this.skipRun(name);
    await this.set("#command", `simulate ${name}.toml --set processors=2`);
  }

  /** @type {(lab: string, student: string) => Promise<void>} */
  async start(lab, student) {
    await this.set("#lab", lab);
    await this.set("#student", student);
    await this.click("#lab-form button");
  }

  /** @param {string} title */
  async switchTo(title) {
    await this.set("#project", title);
    await this.page.waitForFunction(
      (it) => document.getElementById("title")?.textContent === it,
      title,
      { polling: 10 },
    );
  }

  /** @param {string} file */
  pick(file) {
    return this.set("#file", file);
  }

  /** Presses `keys` in the editor, and then types `text`. */
  async keys(/** @type {string[]} */ keys, text = "") {
    await this.page.focus(".cm-content");
    for (const key of keys) await this.page.keyboard.press(key);
    await this.page.keyboard.type(text);
  }

  /** Pastes `text` at the end of the editor's text, or in its place. */
  async paste(/** @type {string} */ text, where = "End") {
    await this.page.$eval(
      ".cm-content",
      (editor, [text, key]) => {
        editor.focus();
        editor.dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey: true }));
        const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true });
        const value = new DataTransfer();
        value.setData("text/plain", text);
        editor.dispatchEvent(Object.defineProperty(event, "clipboardData", { value }));
      },
      [text, where],
    );
  }

  /** Replaces the editor's text. @param {string} text */
  type(text) {
    return this.paste(text, "a");
  }

  /** Drops files on the page. @param {Record<string, string | Uint8Array>} files */
  async drop(files) {
    const given = Object.entries(files).map(([name, it]) => [
      name,
      Buffer.from(it).toString("base64"),
    ]);
    await this.page.evaluate((given) => {
      const dataTransfer = new DataTransfer();
      for (const [name, text] of given)
        dataTransfer.items.add(
          new File([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))], name),
        );
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, given);
  }

  /** @param {Record<string, string | Uint8Array>} files */
  async add(files) {
    await this.drop(files);
    return this.settled();
  }

  /** The texts of all that `selector` matches and the user can see. @param {string} selector */
  all(selector) {
    return this.page.$$eval(selector, (all) =>
      all.filter((it) => it.matches("option") || it.checkVisibility()).map((it) => it.textContent),
    );
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.all(selector)).join("\n");
  }

  /** @param {string} selector */
  value(selector) {
    return this.page.$eval(selector, (/** @type {HTMLInputElement} */ field) => field.value);
  }

  /** The editor's text, as far as it is drawn. */
  shown() {
    return this.text(".cm-line");
  }

  report() {
    return this.page
      .frameLocator("#report")
      .frameLocator("iframe")
      .locator("body:has(h1)")
      .innerText();
  }

  /** @param {string} selector */
  async download(selector) {
    // The zip is taken from the link that the page clicks, as drivers differ in how they save it.
    const saved = await this.page.$eval(selector, async (control) => {
      const { click } = HTMLAnchorElement.prototype;
      const { createObjectURL } = URL;
      /** @type {Blob} */
      const blob = await new Promise((done) => {
        HTMLAnchorElement.prototype.click = () => {};
        URL.createObjectURL = (/** @type {Blob} */ blob) => (done(blob), createObjectURL(blob));
        control.dispatchEvent(new MouseEvent("click"));
      });
      [HTMLAnchorElement.prototype.click, URL.createObjectURL] = [click, createObjectURL];
      const reader = new FileReader();
      await new Promise((onload) => Object.assign(reader, { onload }).readAsDataURL(blob));
      return `${reader.result}`.split(",")[1];
    });
    const bytes = Buffer.from(saved, "base64");
    const inside = Object.entries(unzipSync(bytes));
    const files = new Map(inside.map(([path, it]) => [path.replace(/^.*?\//, ""), it]));
    const text = (/** @type {string} */ path) =>
      strFromU8(files.get(path) ?? assert.fail(`no ${path}`));
    return { bytes, files, text };
  }
}
