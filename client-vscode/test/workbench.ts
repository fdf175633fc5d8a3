import { type Browser, chromium, expect, type Locator, type Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { CodeServer, type Files, type Setup } from "./codeServer";

const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** A VS Code window in Chromium, and what a user does with it. */
export class Workbench {
  private constructor(
    readonly host: CodeServer,
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  /** Opens the folder `project`, or the file `project.code-workspace` if there is one. */
  static async launch(setup: Setup, files: (host: CodeServer) => Files): Promise<Workbench> {
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
    const page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
    const host = new CodeServer();
    const workbench = new Workbench(host, browser, page);
    try {
      const written = files(host);
      host.write(written);
      await host.start(setup);
      const target =
        "project.code-workspace" in written
          ? `workspace=${host.path("project.code-workspace")}`
          : `folder=${host.path("project")}`;
      await page.goto(`${host.url}?${target}`);
      await expect(page.locator(".explorer-item").first()).toBeVisible();
    } catch (error) {
      await workbench.close();
      throw error;
    }
    return workbench;
  }

  async close(): Promise<void> {
    await this.browser.close();
    await this.host.stop();
  }

  get status(): Locator {
    return this.page.locator('[id="wellform.wellform.status"]');
  }

  get editor(): Locator {
    return this.page.locator(
      ".editor-group-container.active .editor-instance, .notebookOverlay:visible",
    );
  }

  get ghostText(): Locator {
    return this.editor.locator(".ghost-text-decoration, .ghost-text-decoration-preview").first();
  }

  /** The closers that typing steps over. */
  get autoClosed(): Locator {
    return this.editor.locator(".auto-closed-character");
  }

  /** The old words of a next edit. */
  get struckOut(): Promise<string> {
    return this.page.evaluate(`[...document.querySelectorAll(".view-line span span")]
      .filter((span) => getComputedStyle(span).textDecorationLine === "line-through")
      .map((span) => span.textContent.replace(/\\s/g, " ")).join("")`);
  }

  /** What a next edit adds to the lines, from the top: its new words and its hint. */
  get labels(): Promise<string[]> {
    return this.page.evaluate(`[...document.querySelectorAll(".view-line span[class*=ced-]")]
      .sort((a, b) => a.getBoundingClientRect().y - b.getBoundingClientRect().y)
      .map((span) => getComputedStyle(span, "::after").content)
      .filter((content) => content.startsWith('"') && content !== '""')
      .map((content) => JSON.parse(content).replace(/\\s/g, " "))`);
  }

  async expectHint(hint: string): Promise<void> {
    await expect.poll(async () => (await this.labels).join("\n")).toContain(hint);
  }

  /** Notes each text that the last line shows from now on, frame by frame. */
  async watchLastLine(): Promise<() => Promise<string[]>> {
    await this.page.evaluate(`{
      const seen = (window.seen = new Set());
      const look = () => {
        const line = document.querySelector(".editor-instance .view-line:last-child");
        seen.add(line?.textContent.replace(/\\s/g, " "));
        requestAnimationFrame(look);
      };
      look();
    }`);
    return () => this.page.evaluate<string[]>("[...window.seen]");
  }

  get underlines(): Locator {
    return this.editor.locator(".squiggly-error, .squiggly-warning, .squiggly-info");
  }

  /** The rows of the open quick pick. */
  get rows(): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row:visible");
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  async expectStatus(word: string, timeout?: number): Promise<void> {
    await expect(this.status).toHaveAttribute("aria-label", new RegExp(`^Wellform: ${word}`), {
      timeout,
    });
  }

  /** Opening the menu would cancel a request, so this first waits for the item itself to tell. */
  async expectReason(reason: string): Promise<void> {
    await expect(this.status).toHaveAttribute("aria-label", new RegExp(reason));
    await this.status.click();
    await expect(this.rows.first()).toHaveText(new RegExp(`No suggestion.*${reason}`));
    await this.press("Escape");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text);
  }

  async command(title: string): Promise<void> {
    await this.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.rows.filter({ hasText: title }).first().click();
  }

  /** Writes the file and opens it, with the cursor at its end. */
  async open(name: string, content: string | object): Promise<void> {
    this.host.write({ [name]: content });
    await this.press("Control+p");
    await this.page.locator(".quick-input-box input").fill(this.host.path(name));
    await this.rows
      .filter({ hasText: path.basename(name) })
      .first()
      .click();
    await expect(this.page.locator(".tab.active")).toContainText(path.basename(name));
    if (typeof content === "string") {
      await expect(this.editor.locator(".monaco-editor.focused")).toBeVisible();
      await this.press("Control+End");
    }
  }

  /** A file is on disk a moment before its tab knows, and until then closing it would ask. */
  async closeAll(): Promise<void> {
    await expect(this.page.locator(".tab.dirty")).toHaveCount(0);
    await this.command("View: Close All Editors");
  }

  async trust(): Promise<void> {
    // Not from the palette, which on a busy machine may open before it has that command.
    await this.page.locator('[id="status.workspaceTrust"]').click();
    await this.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
  }

  /** Picks a code action at the cursor. */
  async quickFix(title: string | RegExp): Promise<void> {
    const menu = this.page.locator(".action-widget").first();
    // VS Code drops the request, and finds no actions, if new findings arrive in the meantime.
    await expect(async () => {
      if (!(await menu.isVisible())) await this.press("Control+.");
      await expect(
        menu.or(this.page.locator(".monaco-editor-overlaymessage")).first(),
      ).toBeVisible();
      expect(await menu.isVisible()).toBe(true);
    }).toPass();
    const action = menu.locator(".monaco-list-row", { hasText: title }).first();
    // The menu ignores the pointer until it has moved.
    await action.hover({ force: true });
    await action.click();
  }

  /** Saves until the file on disk is as expected, since some edits follow a moment later. */
  async expectSaved(name: string, expected: string | RegExp): Promise<void> {
    const saved = expect.poll(async () => {
      await this.press("Control+s");
      return this.host.read(name);
    });
    await (typeof expected === "string" ? saved.toBe(expected) : saved.toMatch(expected));
  }
}
