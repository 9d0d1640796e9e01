import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** FT_CHROMIUM, or the first Chromium on PATH. */
export const CHROMIUM =
  process.env.FT_CHROMIUM ||
  NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name))).find(
    existsSync,
  );

export const NO_BROWSER = "no browser: install Chromium, or name one in FT_CHROMIUM";

export function launchBrowser() {
  if (!CHROMIUM) throw new Error(NO_BROWSER);
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}
