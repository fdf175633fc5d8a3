import { defineConfig } from "@playwright/test";

// The limits only end a run that has hung: a busy machine must stay well inside them.
export default defineConfig({
  testDir: "test",
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 120_000 },
  forbidOnly: true,
  reporter: "list",
});
