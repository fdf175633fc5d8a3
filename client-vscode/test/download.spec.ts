import { expect } from "@playwright/test";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { testsIn } from "./fixtures";
import * as samples from "./samples";

/** A hub that never answers. */
const hub = createServer();
const env: NodeJS.ProcessEnv = { HF_HUB_OFFLINE: undefined, NO_PROXY: "127.0.0.1" };

const test = testsIn({ serverOnPath: true, env }, () => {
  env.HF_ENDPOINT = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
  return { "project/.vscode/settings.json": { "wellform.model": "slow/model" } };
});

let asked: Promise<unknown[]>;
test.beforeAll(async () => {
  asked = once(hub, "request");
  await once(hub.listen(0, "127.0.0.1"), "listening");
});
test.afterAll(() => hub.close().closeAllConnections());

test("a download leaves the findings working, and stopping ends it", async ({ code }) => {
  await code.open("project/main.py", samples.UNSAFE_YAML);
  await code.expectStatus("downloading");
  await expect(code.underlines).toHaveCount(1);

  const [request] = (await asked) as [IncomingMessage];
  await code.command("Wellform: Stop Server");
  await code.expectStatus("stopped");
  await expect.poll(() => request.socket.destroyed).toBe(true);
  await expect(code.page.locator(".notification-toast")).toHaveCount(0);

  code.host.write({ "project/.vscode/settings.json": {} });
  await code.command("Wellform: Restart Server");
  await code.expectStatus("ready");
});
