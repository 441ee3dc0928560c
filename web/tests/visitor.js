// What a visitor does in one tab.

import { PATIENCE } from "../tools/browser.js";

/** @import { Browser, Page } from "puppeteer-core" */

export class Visitor {
  /** @type {string[]} What the site has thrown, logged as an error, or asked of anybody else. */
  complaints = [];

  /**
   * @param {Page} page
   * @param {string} site
   */
  constructor(page, site) {
    this.page = page;
    this.site = site;
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => this.complaints.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.complaints.push(message.text()));
    page.on("request", (request) => /^(http|ws)/.test(request.url()) && !request.url().startsWith(site) && this.complaints.push(request.url()));
  }

  /**
   * @param {Browser} browser
   * @param {string} site
   * @param {string} link
   */
  static async open(browser, site, link) {
    const visitor = new Visitor(await browser.newPage(), site);
    await visitor.page.setViewport({ width: 1400, height: 900 });
    await visitor.page.goto(site + link);
    await visitor.page.waitForSelector("main > div");
    return visitor;
  }

  /** @param {string} selector */
  texts(selector) {
    return this.page.$$eval(selector, (found) => found.map((one) => one.textContent ?? ""));
  }

  /**
   * Waits for the command, and then reads what the selector finds.
   * @param {string} selector
   */
  async answer(selector) {
    await this.page.waitForSelector(".results[data-state=done], .results[data-state=stopped]");
    return this.texts(selector);
  }

  /**
   * With the mouse, on the first element that the selector finds with `text` in it.
   * @param {string} selector
   * @param {string} text
   */
  async click(selector, text) {
    const index = (await this.texts(selector)).findIndex((own) => own.includes(text));
    if (index < 0) throw new Error(`no ${selector} has "${text}" in it`);
    await (await this.page.$$(selector))[index].click();
  }

  /**
   * Types over the end of a line of the editor.
   * @param {string} line A part of it.
   * @param {string} ending
   * @param {string} replacement
   * @param {number} pane
   */
  async retype(line, ending, replacement, pane = 1) {
    await this.click(`.pane:nth-child(${pane}) .cm-line`, line);
    await this.page.keyboard.press("End");
    for (let left = ending.length; left > 0; left -= 1) await this.page.keyboard.press("Backspace");
    await this.page.keyboard.type(replacement);
  }

  /**
   * @param {string} field
   * @param {string} value
   */
  async choose(field, value) {
    await this.page.select(`select[data-key="${field}"]`, value);
  }

  async reload() {
    await this.page.reload();
    await this.page.waitForSelector("main > div");
  }
}
