/** The first run, with a real install from the usual package index. */

import { expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ROOT } from "./codeServer";
import { testsIn } from "./fixtures";
import * as samples from "./samples";

const ENVIRONMENT = "data/User/globalStorage/wellform.wellform/environment";
const PYTHON = `${ROOT}/.venv/bin/python`;
const MOST_MEGABYTES = 700;
const INSTALL_MS = 480_000;

// Or pip might find PyTorch without asking the index below.
const env = {
  PIP_CONFIG_FILE: "/dev/null",
  PIP_EXTRA_INDEX_URL: undefined,
  PIP_FIND_LINKS: undefined,
};

let indexState: "silent" | "down" = "silent";
const index = createServer((_, response) => {
  if (indexState === "down") response.writeHead(503).end();
});

const test = testsIn({ serverOnPath: false, env }, () => ({
  "project/.vscode/settings.json": {
    "wellform.python": PYTHON,
    "wellform.torch-index": `http://127.0.0.1:${(index.address() as AddressInfo).port}`,
  },
}));

test.beforeAll(() => once(index.listen(0, "127.0.0.1"), "listening"));
test.afterAll(() => index.close().closeAllConnections());

test("the install is offered, can be cancelled, and ends in ghost text", async ({ code }) => {
  test.slow();
  const install = code.notification(/It downloads .* GB/).getByRole("button", { name: "Install" });
  await code.open("project/first.py", samples.ARITHMETIC);

  await install.click();
  await code.notification("Installing Wellform").getByRole("button", { name: "Cancel" }).click();
  await code.expectStatus("not installed");
  expect(existsSync(code.host.path(ENVIRONMENT))).toBe(false);

  await code.status.click();
  await code.rows.filter({ hasText: "Install Server" }).click();
  await install.click();
  await code.expectStatus("ready", INSTALL_MS);
  await expect.poll(() => code.host.log()).toContain(`${ENVIRONMENT}/bin/wellform`);
  const size = execFileSync("du", ["-sm", code.host.path(ENVIRONMENT)]).toString();
  expect(parseInt(size)).toBeLessThan(MOST_MEGABYTES);

  await code.command("View: Focus Active Editor Group");
  await code.type("return ");
  await expect(code.ghostText).toBeVisible();

  await code.command("Wellform: Install PyTorch");
  const asked = once(index, "request");
  await install.click();
  await asked;
  await code.notification("getting PyTorch").getByRole("button", { name: "Cancel" }).click();
  await code.expectStatus("ready");

  indexState = "down";
  await code.command("Wellform: Install PyTorch");
  await install.click();
  const dialog = code.page.getByRole("dialog").filter({ hasText: "CPU build of PyTorch" });
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await code.expectStatus("ready");
});
