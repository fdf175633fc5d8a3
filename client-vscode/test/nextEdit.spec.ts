/** Next edits of every shape, from a server that proposes what the test tells it to. */

import { expect } from "@playwright/test";
import { ROOT } from "./codeServer";
import { testsIn } from "./fixtures";
import { notebook } from "./samples";
import type { Workbench } from "./workbench";

const SETTINGS = {
  "wellform.executable": "${workspaceFolder}/serve",
  "editor.quickSuggestions": { other: "off" },
};

const test = testsIn({ serverOnPath: false }, (host) => {
  const script = `'${__dirname}/edits_server.py' '${host.path("edits.json")}'`;
  host.program("project/serve", `exec '${ROOT}/.venv/bin/python' ${script}`);
  return { "project/.vscode/settings.json": SETTINGS, "edits.json": [], "edits.log": "" };
});

interface Edit {
  old: string;
  new: string;
  file?: string;
}

async function open(code: Workbench, name: string, content: string | object, ...edits: Edit[]) {
  code.host.write({ "edits.json": edits, "edits.log": "" });
  await code.open(name, content);
}

test("only the words that change are drawn, and Tab goes there, then applies", async ({ code }) => {
  const [old, fresh] = ['"🔑", fetch(url, verify)', '"🔑", fetch_all(str(url), verify)'];
  await open(code, "project/words.py", `a = ${old}\nb = 2`, { old, new: fresh });
  await expect
    .poll(() => code.labels)
    .toEqual(["fetch_all(str", ")", "Tab to go here · As before"]);
  expect(await code.struckOut).toBe("fetch");
  await code.press("Tab");
  await code.expectHint("Tab to apply");
  await expect(code.page.locator(".tab.active")).not.toHaveClass(/dirty/);
  await code.press("Tab");
  await code.expectSaved("project/words.py", `a = ${fresh}\nb = 2`);
  await expect.poll(() => code.host.read("edits.log")).toBe(`accepted ${old}\n`);
  expect(await code.labels).toEqual([]);
});

test("quick Tabs walk through a CRLF file, and one too many does nothing", async ({ code }) => {
  const crlf = (...lines: string[]) => lines.join("\r\n");
  const filler = Array<string>(60).fill("pass");
  await open(
    code,
    "project/walk.py",
    crlf("if a:", "    one = 1", "    dead()", "    pass", ...filler, "f(two)", "end"),
    { old: "one", new: "first" },
    { old: "    dead()\r\n", new: "" },
    { old: "f(two)", new: "f(\n    second,\n)" },
  );
  await code.expectHint("Tab to go to line 2");
  await code.press(...Array<string>(7).fill("Tab"));
  await code.expectSaved(
    "project/walk.py",
    crlf("if a:", "    first = 1", "    pass", ...filler, "f(", "    second,", ")", "end"),
  );
});

test("one undo takes back an edit, and no more", async ({ code }) => {
  await open(code, "project/undo.py", "here = cwd() # ", { old: "cwd() # 1", new: "os.getcwd()" });
  await code.type("1");
  await code.expectHint("Tab to apply");
  await code.press("Tab");
  await expect(code.editor).toContainText("os.getcwd()");
  await code.type("2");
  await code.press("Control+z");
  await expect(code.editor).toContainText(/os\.getcwd\(\)(?!2)/);
  await code.press("Control+z");
  await code.expectSaved("project/undo.py", "here = cwd() # 1");
});

test("Tab leads to a file that is not open", async ({ code }) => {
  code.host.write({ "project/far.py": "import near\n\nnear.distant()\n" });
  await open(code, "project/near.py", "x = 1", { old: "distant", new: "close", file: "far.py" });
  await code.expectHint("Tab to go to far.py:3");
  await code.press("Tab");
  await code.expectHint("Tab to apply");
  await code.press("Tab");
  await code.expectSaved("project/far.py", "import near\n\nnear.close()\n");
});

test("Tab leads to another cell of a notebook", async ({ code }) => {
  const cells = notebook("total = 1", "print(summed)");
  await open(code, "project/cells.ipynb", cells, { old: "summed", new: "total" });
  await code.editor.locator(".view-line", { hasText: "= 1" }).click();
  await code.press("End");
  await code.expectHint("Tab to go to another cell");
  await code.press("Tab");
  await code.expectHint("Tab to apply");
  await code.press("Tab");
  await code.expectSaved("project/cells.ipynb", /print\(total\)/);
});

test("Tab and Escape do their other jobs first", async ({ code }) => {
  const widget = code.page.locator(".suggest-widget.visible");
  const line = code.editor.locator(".view-line", { hasText: "value" });
  code.host.write({
    "project/.vscode/pair.code-snippets": { pair: { prefix: "pair", body: "(${1:a}, ${2:b})" } },
  });
  await open(code, "project/jobs.py", "waiting = 1\nvalue = ", { old: "waiting", new: "done" });

  await code.expectHint("Tab to go here");
  await code.press("Home");
  await code.expectHint("Next edit");
  await code.press("Tab", "End");
  await code.type("pai");
  await code.expectHint("Tab to go here");
  await code.press("Control+Space");
  await expect(widget).toContainText("pair");
  await code.press("Escape");
  await expect(widget).toBeHidden();
  await code.press("Control+Space");
  await expect(widget).toContainText("pair");
  await code.press("Tab");
  await code.type("1");
  await code.expectHint("Tab to go here");
  await code.press("Tab");
  await code.type("2");
  await code.press("Tab", "Alt+\\");
  await expect(code.ghostText).toBeVisible();
  await code.expectHint("Tab to go here");
  await code.press("Tab");
  await expect(line).toHaveText(/^\s{4}value\s=\s\(1,\s2\)\s\+\sghost$/);
  await code.expectHint("Tab to go here");
  await code.press("Shift+Home", "Shift+Home", "Tab");
  await code.expectSaved("project/jobs.py", "waiting = 1\n        value = (1, 2) + ghost");

  await code.expectHint("As before");
  await code.press("Escape", "End");
  await code.expectHint("Tab to go here");
  expect(code.host.read("edits.log")).not.toContain("dismissed");
  await code.press("Escape");
  await expect.poll(() => code.host.read("edits.log")).toContain("dismissed waiting");
  await expect.poll(() => code.labels).toEqual([]);
  await code.press("Tab");
  await code.expectSaved("project/jobs.py", /^waiting = 1\n.*ghost +$/);
});

test("code in a label stays text, and a pause takes it away", async ({ code }) => {
  const edit = { old: "plain", new: "'\\'\f}*{display:none}<b>$(bug)\n  \u202e" };
  await open(code, "project/odd.py", "x = plain", edit);
  await code.expectHint("'\\'\ufffd}*{display:none}<b>$(bug) ⏎ \ufffd");
  await code.command("Wellform: Pause or Resume Suggestions");
  await expect.poll(() => code.labels).toEqual([]);
  await code.command("Wellform: Pause or Resume Suggestions");
});
