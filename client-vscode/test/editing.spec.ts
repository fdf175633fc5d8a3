import { expect } from "@playwright/test";
import { testsIn } from "./fixtures";
import * as samples from "./samples";
import type { Workbench } from "./workbench";

const test = testsIn({ serverOnPath: true }, () => ({
  "project.code-workspace": {
    folders: [{ path: "project" }, { path: "manual" }, { path: "eager" }, { path: "apart" }],
  },
  "project/pyproject.toml": '[tool.wellform]\nexclude = ["excluded.py"]\n',
  "apart/pyproject.toml": "",
  "manual/.vscode/settings.json": { "wellform.automatic": false },
  "eager/.vscode/settings.json": { "wellform.confidence": 0 },
}));

async function openReady(code: Workbench, name: string, content: string | object): Promise<void> {
  await code.open(name, content);
  await code.expectStatus("ready");
}

test.describe("ghost text", () => {
  test("is accepted with Tab", async ({ code }) => {
    await openReady(code, "project/tab.py", samples.ARITHMETIC);
    await code.type("return ");
    await expect(code.ghostText).toBeVisible();
    await code.press("Tab");
    await code.expectSaved("project/tab.py", samples.SUBTRACTED);
  });

  test("stops where the model gets unsure", async ({ code }) => {
    await openReady(code, "project/part.py", samples.SURE_START);
    await code.type("= ");
    await expect(code.editor.locator(".view-line").last()).toContainText("weigh");
    await code.press("Tab");
    await code.expectSaved("project/part.py", `${samples.SURE_START}= round(weigh(""))`);
  });

  test("is accepted word by word", async ({ code }) => {
    await openReady(code, "project/word.py", samples.ARITHMETIC);
    await code.type("return ");
    await expect(code.ghostText).toBeVisible();
    await code.press("Control+ArrowRight");
    await code.expectSaved("project/word.py", /"""Return a - b."""\n {4}return a$/);
  });

  test("extends the item selected in the suggest widget", async ({ code }) => {
    await openReady(code, "project/widget.py", samples.ARITHMETIC);
    await code.type("retu");
    await code.press("Control+Space");
    const widget = code.page.locator(".suggest-widget.visible");
    await expect(code.editor.locator(".view-line").last()).toHaveText(/return\sa\s-\sb/);
    await expect(widget.locator(".label-name")).toHaveText([/^return$/i, /^return$/i]);
    await code.press("Tab");
    await expect(widget).toBeHidden();
    await expect(code.ghostText).toBeVisible();
    await code.press("Tab");
    await code.expectSaved("project/widget.py", samples.SUBTRACTED);
  });

  test("brings its import", async ({ code }) => {
    await openReady(code, "apart/imports.py", samples.NEEDS_IMPORT);
    await code.type("return ");
    await expect(code.ghostText).toBeVisible();
    await code.press("Tab");
    await code.expectSaved("apart/imports.py", samples.IMPORTED);
  });

  test("cycles through the alternatives", async ({ code }) => {
    await openReady(code, "eager/cycle.py", samples.OPEN_ENDED);
    await code.type("= ");
    await expect(code.ghostText).toBeVisible();
    const first = await code.editor.locator(".view-lines").first().textContent();
    await code.press("Alt+]");
    await expect(code.editor.locator(".view-lines").first()).not.toHaveText(first ?? "");
    await expect(code.ghostText).toBeVisible();
  });

  test("shows in a file that was never saved", async ({ code }) => {
    await code.command("File: New Untitled Text File");
    await expect(code.page.locator(".tab.active")).toContainText("Untitled");
    await expect(code.editor.locator(".monaco-editor.focused")).toBeVisible();
    await code.command("Change Language Mode");
    await expect(code.page.getByPlaceholder("Select Language Mode")).toBeFocused();
    await code.type("Python");
    await code.rows.filter({ hasText: "(python)" }).first().click();
    await code.expectStatus("ready");
    await code.type("import matplotlib.pyplot as ");
    await expect(code.ghostText).toContainText("plt");
  });
});

test("the ranked list shows scores, and inserts the pick with its import", async ({ code }) => {
  await openReady(code, "project/ranked.py", `${samples.NEEDS_IMPORT}return `);
  await code.command("Wellform: Show Ranked Suggestions");
  const row = code.rows.filter({ hasText: "os.getcwd()" }).first();
  await expect(row).toContainText(/Q \d\.\d\d · .*Adds import os/);
  await row.click();
  await code.expectSaved("project/ranked.py", samples.IMPORTED);
});

test("Tab carries a rename on, and Escape ends it", async ({ code }) => {
  const text = (...names: string[]) =>
    `def mean(values):\n    ${names[0]} = sum(values)\n    print("sum:", ${names[1]})\n` +
    `    return ${names[2]} / len(values)`;
  await openReady(code, "project/mean.py", text("total", "total", "total"));
  await code.press("Control+Home", "ArrowDown", "Home", "Control+d");
  await code.type("amount");
  await code.expectHint("Rename `total` to `amount`");
  await code.page.locator(".suggest-widget.visible").waitFor({ state: "hidden" });
  await code.press("Tab", "Tab");
  await code.expectSaved("project/mean.py", text("amount", "amount", "total"));
  await code.expectHint("Tab to go here");
  await code.press("Escape");
  await expect.poll(() => code.labels).toEqual([]);
});

test("a finding is underlined, and its quick fix repairs it", async ({ code }) => {
  await code.open("project/fix.py", samples.UNSAFE_YAML);
  await expect(code.underlines).toHaveCount(1);
  await code.quickFix("safe_load");
  await code.expectSaved("project/fix.py", samples.SAFE_YAML);
  await expect(code.underlines).toHaveCount(0);
});

test.describe("the status item says why there was no suggestion", () => {
  test("in a comment", async ({ code }) => {
    await openReady(code, "project/comment.py", "# A remark");
    await code.type(" ");
    await code.expectReason("comment");
  });

  test("in a file that pyproject.toml excludes", async ({ code }) => {
    await openReady(code, "project/excluded.py", samples.ARITHMETIC);
    await code.type("return ");
    await code.expectReason("excluded");
  });

  test("in a folder that is set to manual, where the key still works", async ({ code }) => {
    await openReady(code, "manual/asked.py", samples.ARITHMETIC);
    await code.type("return ");
    await code.expectReason("`automatic` setting is off");
    await code.press("Alt+\\");
    await expect(code.ghostText).toBeVisible();
    await code.press("Tab");
    await code.expectSaved("manual/asked.py", samples.SUBTRACTED);
  });

  test("while paused", async ({ code }) => {
    await openReady(code, "project/paused.py", samples.ARITHMETIC);
    await code.command("Wellform: Pause or Resume Suggestions");
    await code.expectStatus("paused");
    await code.type("return");
    await code.expectReason("paused");
    await code.command("Wellform: Pause or Resume Suggestions");
    await code.type(" ");
    await expect(code.ghostText).toBeVisible();
  });
});

test("a notebook's cell is checked and completed after the cells above it", async ({ code }) => {
  const name = "project/cells.ipynb";
  const cells = ["%pip install pyyaml\nimport yaml", "config = yaml.load(input())"];
  await openReady(code, name, samples.notebook(...cells, samples.MINUS, samples.SUBTRACT));
  const cell = (index: number) => code.page.locator(`.code-cell-row[data-index="${index}"]`);

  await expect(cell(1).locator(".squiggly-warning")).toBeVisible();
  await cell(1).locator(".view-line").click();
  await code.quickFix("safe_load");
  await code.expectSaved(name, /config = yaml\.safe_load\(input\(\)\)/);
  await expect(code.underlines).toHaveCount(0);

  await cell(3).locator(".view-line").last().click();
  await code.press("End");
  await code.type("return ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await code.expectSaved(name, /subtract[^]*" {4}return a - b/);
});

test("a server that is killed comes back", async ({ code }) => {
  await openReady(code, "project/killed.py", samples.ARITHMETIC);
  const loads = () => code.host.log().split("int8 on ONNX Runtime").length;
  const before = loads();
  process.kill(code.host.serverId(), "SIGKILL");
  await expect.poll(loads).toBeGreaterThan(before);
  await code.expectStatus("ready");
  await code.type("return ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await code.expectSaved("project/killed.py", samples.SUBTRACTED);
});
