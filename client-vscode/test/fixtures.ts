import { test as base } from "@playwright/test";
import type { CodeServer, Files, Setup } from "./codeServer";
import { Workbench } from "./workbench";

/** Tests that share one window, since starting it and loading the model take the longest. */
export function testsIn(setup: Setup, files: (host: CodeServer) => Files) {
  return base.extend<{ code: Workbench }, { window: Workbench }>({
    window: [
      // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
      async ({}, use) => {
        const window = await Workbench.launch(setup, files);
        await use(window);
        await window.close();
      },
      { scope: "worker", timeout: 300_000 },
    ],
    code: async ({ window }, use, test) => {
      await use(window);
      if (test.status !== test.expectedStatus) {
        await window.page.screenshot({ path: test.outputPath("failure.png") });
        console.log(window.host.log());
        return; // the next test gets a new window
      }
      await window.press("Escape");
      await window.command("Notifications: Clear All Notifications");
    },
  });
}
