import { window } from "vscode";

export const log = window.createOutputChannel("Wellform", { log: true });
