/** What needs a model that answers on cue, or a server that fails. */

import { expect } from "@playwright/test";
import { ROOT } from "./codeServer";
import { testsIn } from "./fixtures";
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
