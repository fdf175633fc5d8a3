import { expect } from "@playwright/test";
import { existsSync } from "node:fs";
import { MODEL } from "./codeServer";
import { testsIn } from "./fixtures";

const settings = { "security.workspace.trust.enabled": true };

const test = testsIn({ serverOnPath: true, settings }, (host) => ({
  "project/.vscode/settings.json": {
    wellform: { model: host.path("project") },
    "wellform.executable": host.program("project/serve", 'touch "$0.ran"'),
  },
}));

test("a workspace chooses no executable and no model until it is trusted", async ({ code }) => {
  const ran = () => existsSync(code.host.path("project/serve.ran"));
  await code.open("project/main.py", "");
  await code.expectStatus("ready");
  await code.status.click();
  await expect(code.rows.filter({ hasText: "Status" })).toContainText(MODEL);
  expect(ran()).toBe(false);

  await code.press("Escape");
  await code.trust();
  await expect.poll(ran).toBe(true);
});
