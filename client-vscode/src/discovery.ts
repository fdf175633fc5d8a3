import type { Environment } from "./environment";
import { log } from "./log";
import { locate } from "./programs";
import { extensionSetting } from "./settings";

/** Throws if the setting names no program, since any other server would be a surprise. */
export function findServer(environment: Environment): string | undefined {
  const setting = extensionSetting("executable");
  const chosen = logged("the setting wellform.executable", setting ? locate(setting) : undefined);
  if (setting && !chosen) {
    throw new Error(`the setting wellform.executable names no program: ${setting}`);
  }
  return (
    chosen ??
    logged("PATH", locate("wellform")) ??
    logged("the extension's environment", environment.server())
  );
}

function logged(place: string, found: string | undefined): string | undefined {
  log.info(`Looking for the server in ${place}: ${found ?? "not there"}`);
  return found;
}
