/** What needs a model that answers on cue, or a server that fails. */

import { expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { ROOT } from "./codeServer";
import { testsIn } from "./fixtures";
import { notebook } from "./samples";
import type { Workbench } from "./workbench";

const SETTINGS = { "wellform.executable": "${workspaceFolder}/serve", "wellform.automatic": false };
const FLAGGED = "import ast\n\nvalue = eval(input())";
const REPAIR = "value = ast.literal_eval(input())";

const test = testsIn({ serverOnPath: false }, (host) => {
  const script = `'${__dirname}/scripted_server.py' '${host.path("answers.json")}'`;
  host.program("project/serve", `exec '${ROOT}/.venv/bin/python' ${script}`);
  return { "project/.vscode/settings.json": SETTINGS, "answers.json": "" };
});

function configure(code: Workbench, settings: object): void {
  code.host.write({ "project/.vscode/settings.json": { ...SETTINGS, ...settings } });
}

async function askForRepair(code: Workbench, name: string, answers: string[] | ""): Promise<void> {
  code.host.write({ "answers.json": answers });
  await code.open(name, FLAGGED);
  await code.expectStatus("ready");
  await expect(code.underlines).toHaveCount(1);
  await code.quickFix("with the model");
}

test.describe("a model's repair", () => {
  const diff = (code: Workbench) => code.page.locator(".monaco-diff-editor:visible");
  const button = (code: Workbench, name: string) =>
    code.page.locator(".editor-actions").getByRole("button", { name });

  test("is shown as a diff, and applied on request", async ({ code }) => {
    await askForRepair(code, "project/applied.py", [REPAIR]);
    await expect(diff(code)).toContainText("ast.literal_eval");
    await expect(code.page.locator(".tab.dirty")).toHaveCount(0);
    await button(code, "Apply").click();
    await code.expectSaved("project/applied.py", `import ast\n\n${REPAIR}`);
  });

  test("is applied once, however often it is asked for", async ({ code }) => {
    await askForRepair(code, "project/clicked.py", [REPAIR]);
    await button(code, "Apply").dblclick();
    await code.page.locator(".tab", { hasText: "clicked.py" }).first().click();
    await code.expectSaved("project/clicked.py", `import ast\n\n${REPAIR}`);
    await code.closeAll();

    await askForRepair(code, "project/pressed.py", [REPAIR]);
    await expect(diff(code).locator(".monaco-editor.focused")).toBeVisible();
    await code.press("Control+Enter", "Control+Enter");
    await code.expectSaved("project/pressed.py", `import ast\n\n${REPAIR}`);
  });

  test("is applied after the file's tab was closed", async ({ code }) => {
    await askForRepair(code, "project/closed.py", [REPAIR]);
    await expect(diff(code)).toBeVisible();
    const tab = code.page.locator(".tab", { hasText: "closed.py" });
    await tab.click({ button: "middle" });
    await expect(tab).toHaveCount(0);
    await button(code, "Apply").click();
    await expect(tab).toHaveClass(/dirty/);
    await tab.click();
    await code.expectSaved("project/closed.py", `import ast\n\n${REPAIR}`);
  });

  test("can be discarded", async ({ code }) => {
    await askForRepair(code, "project/discarded.py", [REPAIR]);
    await button(code, "Discard").click();
    await expect(diff(code)).toHaveCount(0);
    await code.type(" + 1");
    await code.expectSaved("project/discarded.py", `${FLAGGED} + 1`);
  });

  test("is not applied once the text has moved on", async ({ code }) => {
    await askForRepair(code, "project/moved.py", [REPAIR]);
    await expect(diff(code)).toBeVisible();
    await code.page.locator(".tab", { hasText: "moved.py" }).click();
    await expect(diff(code)).toHaveCount(0);
    await code.type(" + 1");
    await code.page.locator(".tab", { hasText: "with the model" }).click();
    await expect(diff(code)).toBeVisible();
    await code.press("Control+Enter");
    await expect(code.notification("nothing was applied")).toBeVisible();
    await code.expectSaved("project/moved.py", `${FLAGGED} + 1`);
  });

  test("shows progress, and can be cancelled", async ({ code }) => {
    await askForRepair(code, "project/cancelled.py", "");
    await code.expectStatus("working");
    await code.notification("with the model").getByRole("button", { name: "Cancel" }).click();
    await code.expectStatus("ready");
    await expect(diff(code)).toHaveCount(0);
  });

  test("that fails the checks is reported", async ({ code }) => {
    await askForRepair(code, "project/failed.py", ["value = eval(input(''))"]);
    await expect(code.notification("no repair of B307")).toBeVisible();
    await expect(diff(code)).toHaveCount(0);
  });
});

test.describe("ghost text that was asked for", () => {
  const START = "def here():\n    return ";
  const DONE = `import os\n\n\n${START}os.getcwd()`;

  async function ask(code: Workbench, name: string, text: string, answer: string): Promise<void> {
    code.host.write({ "answers.json": [answer] });
    await code.open(name, text);
    await code.expectStatus("ready");
    await code.press("Alt+\\");
    await expect(code.ghostText).toBeVisible();
  }

  test("goes with its import in one undo", async ({ code }) => {
    await ask(code, "project/undone.py", START, "os.getcwd()");
    await code.press("Tab");
    await expect(code.editor).toContainText("import os");
    await code.press("Control+z");
    await expect(code.editor).not.toContainText("import os");
    await code.type("1");
    await code.expectSaved("project/undone.py", `${START}1`);
  });

  test("keeps its import when keys follow at once", async ({ code }) => {
    await ask(code, "project/hurried.py", START, "os.getcwd()");
    await code.press("Tab");
    await code.page.keyboard.type("  # 1 2 3 4 5", { delay: 15 });
    await code.expectSaved("project/hurried.py", `${DONE}  # 1 2 3 4 5`);
  });

  test("closes what was left open", async ({ code }) => {
    await ask(code, "project/open.py", 'print(f"', "one");
    await code.press("Tab");
    await code.expectSaved("project/open.py", 'print(f"one")');
  });

  test("is said to be paused", async ({ code }) => {
    await code.open("project/paused.py", START);
    await code.command("Wellform: Pause or Resume Suggestions");
    await code.expectStatus("paused");
    await code.press("Alt+\\");
    await expect(code.notification("suggestions are paused")).toBeVisible();
    await code.command("Wellform: Pause or Resume Suggestions");
  });
});

test("a notebook is fixed on save with the manual's setting", async ({ code }) => {
  const manual = readFileSync(`${ROOT}/docs/vscode.md`, "utf8");
  configure(code, JSON.parse(`{${/^"notebook.codeActionsOnSave.*/m.exec(manual)?.[0]}}`) as object);
  await code.open("project/saved.ipynb", notebook("import yaml", "yaml.load(input())"));
  await expect(code.underlines).toHaveCount(1);
  await code.editor.locator(".view-line", { hasText: "yaml.load" }).click();
  await code.press("End");
  await code.type("  # read");
  await code.expectSaved("project/saved.ipynb", /yaml\.safe_load/);
  configure(code, {});
  await code.closeAll();
});

test("the ranked list puts a finding last, and keeps code as text", async ({ code }) => {
  code.host.write({ "answers.json": ["exec(input())", "print('$(bug)')"] });
  await code.open("project/ranked.py", "done = ");
  await code.expectStatus("ready");
  await code.command("Wellform: Show Ranked Suggestions");
  await expect(code.rows).toHaveText([
    /print\('\$\(bug\)'\).*no findings/,
    /exec.*Q 0\.\d\d · B102/,
  ]);
});

test("Escape cancels the ranked list", async ({ code }) => {
  code.host.write({ "answers.json": "" });
  await code.open("project/escaped.py", "done = ");
  await code.expectStatus("ready");
  await code.command("Wellform: Show Ranked Suggestions");
  await code.expectStatus("working");
  await code.press("Escape");
  await code.expectStatus("ready");
});

test("a project's text in a message is not a link", async ({ code }) => {
  code.host.write({ "project/odd/pyproject.toml": '[tool.wellform]\n"[a](command:b)" = 1\n' });
  await code.open("project/odd/odd.py", "");
  const message = code.notification("no such setting");
  await expect(message).toContainText("(command:b)");
  await expect(message.locator(".notification-list-item-message a")).toHaveCount(0);
});

test("a model that cannot load leaves the findings working", async ({ code }) => {
  configure(code, { "wellform.model": "absent" });
  await code.open("project/degraded.py", FLAGGED);
  await code.expectStatus("degraded");
  await expect(code.underlines).toHaveCount(1);
  await code.status.click();
  await expect(code.rows.first()).toContainText("there is no model named absent");
  configure(code, {});
  await code.expectStatus("ready");
});

test("a server that keeps crashing is reported", async ({ code }) => {
  await code.open("project/crash.py", "");
  configure(code, { "wellform.executable": code.host.program("crash", "exit 1") });
  await expect(code.notification("keeps crashing")).toBeVisible();
  await expect(code.page.locator(".notification-toast")).toHaveCount(1);
  await code.expectStatus("failed");
  configure(code, {});
  await code.expectStatus("ready");
});

test("a setting that names no program is reported", async ({ code }) => {
  await code.open("project/nowhere.py", "");
  configure(code, { "wellform.executable": "/nowhere/wellform" });
  await expect(code.notification("names no program: /nowhere/wellform")).toBeVisible();
  configure(code, {});
  await code.expectStatus("ready");
});
