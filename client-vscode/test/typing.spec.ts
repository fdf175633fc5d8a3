/** Ghost text that comes unasked, and in parts. */

import { expect } from "@playwright/test";
import { ROOT } from "./codeServer";
import { testsIn } from "./fixtures";
import type { Workbench } from "./workbench";

const SETTINGS = { "wellform.executable": "${workspaceFolder}/serve" };
const HEAD = "import flask\n\napp = flask.Flask(__name__)\n";
const ROUTES = ['app.route("/users")', 'app.route("/items")'];

const test = testsIn({ serverOnPath: false }, (host) => {
  host.program("project/serve", `exec '${ROOT}/.venv/bin/python' '${ROOT}/tests/scripted.py'`);
  return { "project/.vscode/settings.json": { ...SETTINGS, "wellform.model": "{}" } };
});

/**
 * Opens a file for a model that goes on with one of `says`, wherever the cursor is. Where they
 * part, the first has a probability of 0.73, which is too little to be shown.
 */
async function open(code: Workbench, name: string, text: string, says: string[], more = {}) {
  const model = JSON.stringify({ says, description: name });
  const settings = { "wellform.model": model, "wellform.confidence": 0.75, ...more };
  code.host.write({ "project/.vscode/settings.json": { ...SETTINGS, ...settings } });
  await code.open(name, text);
  await code.expectStatus(`ready. ${name}`);
}

function lastLine(code: Workbench) {
  return code.editor.locator(".view-line").last();
}

test("a part comes with its closers, and the cursor is inside them", async ({ code }) => {
  await open(code, "project/end.py", `${HEAD}page =`, ROUTES);
  await code.type(" ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await expect(code.autoClosed).toHaveText(['"', ")"]);
  await code.type("home");
  await code.press("End", "Enter");
  await code.expectSaved("project/end.py", `${HEAD}page = app.route("/home")\n`);
});

test("typing a closer steps over it, and one undo takes back the part", async ({ code }) => {
  await open(code, "project/over.py", "n =", ['max(len(f"${1}"), 2)', 'max(len(f"${2}"), 2)']);
  await code.type(" ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await expect(code.autoClosed).toHaveText(["}", '"', ")", ")"]);
  await code.press("Control+z");
  await code.expectSaved("project/over.py", "n = ");

  await code.press("Backspace", " ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await expect(code.autoClosed).toHaveCount(4);
  await code.type('3}"), 4)');
  await code.expectSaved("project/over.py", 'n = max(len(f"${3}"), 4)');
});

test("a part goes with its import in one undo", async ({ code }) => {
  await open(code, "project/imported.py", "n =", ["os.listdir(1)", "os.listdir(2)"]);
  await code.type(" ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await expect(code.editor).toContainText("import os");
  await code.press("Control+z");
  await code.expectSaved("project/imported.py", "n = ");
});

test("a part of several lines keeps its indentation", async ({ code }) => {
  const [head, part] = ["def f():\n    return", "max(\n        1,\n        len(["];
  await open(code, "project/lines.py", head, [`${part}1]))`, `${part}2]))`]);
  await code.type(" ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await expect(code.autoClosed).toHaveText(["]", ")", ")"]);
  await code.type("3]))");
  await code.expectSaved("project/lines.py", `${head} ${part}3]))`);
});

test("a suggestion goes on past the closers that the editor typed", async ({ code }) => {
  await open(code, "project/past.py", "n = str", ["12345).strip()"]);
  await code.type("(");
  await expect(lastLine(code)).toContainText("strip");
  await code.press("Tab");
  await code.type(" * 2");
  await code.expectSaved("project/past.py", "n = str(12345).strip() * 2");
});

test("an editor that closes nothing gets no closers", async ({ code }) => {
  const never = { "editor.autoClosingBrackets": "never", "editor.autoClosingQuotes": "never" };
  await open(code, "project/never.py", `${HEAD}page =`, ROUTES, never);
  await code.type(" ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await code.expectSaved("project/never.py", `${HEAD}page = app.route("/`);
});

test("ghost text stays while it is typed along, also beside the list of words", async ({
  code,
}) => {
  const whole = 'maximum = sorted(maxima["key"], reverse=True)';
  await open(code, "project/along.py", "maxima = sorter = {}\nmaximum =", [whole.slice(10)]);
  await code.type(" ");
  await expect(lastLine(code)).toHaveText(whole);
  const seen = await code.watchLastLine();
  for (const key of whole.slice(10, -3)) {
    await code.type(key);
    if (key === "o") await expect(code.page.locator(".suggest-widget.visible")).toBeVisible();
  }
  expect(await seen()).toEqual([whole]);
});

test("Tab indents again after Backspace", async ({ code }) => {
  const head = "def f(rows):\n    if rows:\n        rows.sort()";
  await open(code, "project/indent.py", head, ["print(rows)"]);
  await code.press("Enter");
  await expect(code.ghostText).toBeVisible();
  await code.press("Backspace");
  await expect(code.status).toHaveAttribute("aria-label", /where Tab indents/);
  await code.press("Tab");
  await expect(code.ghostText).toBeVisible();
  await code.press("Tab");
  await code.expectSaved("project/indent.py", `${head}\n        print(rows)`);
});

test("Alt+\\ turns a part into the full candidates", async ({ code }) => {
  await open(code, "project/asked.py", `${HEAD}page =`, ROUTES);
  await code.type(" ");
  await expect(code.ghostText).toBeVisible();
  await code.press("Alt+\\");
  await expect(lastLine(code)).toContainText("/users");
  await code.press("Alt+]");
  await expect(lastLine(code)).toContainText("/items");
});

test("a project can turn parts off", async ({ code }) => {
  code.host.write({
    "project/whole/pyproject.toml": "[tool.wellform]\npartial-suggestions = false",
  });
  await open(code, "project/whole/whole.py", `${HEAD}page =`, ROUTES);
  await code.type(" ");
  await code.expectReason("not sure enough");
});

test("a pick from the ranked list goes with its import in one undo", async ({ code }) => {
  await open(code, "project/picked.py", "here = ", ["os.getcwd()"]);
  await code.command("Wellform: Show Ranked Suggestions");
  await code.rows.filter({ hasText: "os.getcwd()" }).click();
  await expect(code.editor).toContainText("import os");
  await code.press("Control+z");
  await code.type("1");
  await code.expectSaved("project/picked.py", "here = 1");
});
