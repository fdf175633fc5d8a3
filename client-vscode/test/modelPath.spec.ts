import { expect } from "@playwright/test";
import { testsIn } from "./fixtures";

const settings = { "security.workspace.trust.enabled": true, "wellform.model": "./weights" };

const test = testsIn({ serverOnPath: true, settings }, () => ({ "project/weights/empty": "" }));

test("the user's relative model path starts at the workspace only once that is trusted", async ({
  code,
}) => {
  await code.open("project/main.py", "");
  await code.expectStatus("degraded. there is no folder");
  await code.trust();
  await expect(code.status).toHaveAttribute("aria-label", /project\/weights has no config/);
  await expect(code.status).not.toHaveAttribute("aria-label", /weights.*weights/);
});
