import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { CHROMIUM, launchBrowser, NO_BROWSER } from "../../support/browser.js";
import { needing, suiteWithNeeds } from "../../support/needs.js";
import { SUITE, stateFile, suiteFiles } from "../../support/repos.js";
import { AWKWARD, judgedByHand, manyRows, projectWith } from "../../support/results.js";

let browser;

beforeEach(async ({ skip }) => {
  if (!CHROMIUM && process.env.CI !== "true") {
    console.warn(`The HTML report is not tested: ${NO_BROWSER}.`);
    skip(NO_BROWSER);
  }
  browser ??= await launchBrowser();
});

afterAll(() => browser?.close());

/** Whatever the page requests or complains of is collected in `noise`. */
async function openReport(place, options = {}) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  page.setDefaultTimeout(120_000);
  const url = pathToFileURL(join(place.root, "../out/report.html")).href;
  const noise = [];
  page.on("request", (request) => request.url() !== url && noise.push(request.url()));
  page.on("console", (message) => noise.push(message.text()));
  page.on("pageerror", (error) => noise.push(error.message));
  await page.goto(url);
  return { page, noise };
}

const visibleResults = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll(".result")].filter((one) => one.checkVisibility()).map(({ id }) => id),
  );

describe("the HTML report in a browser", () => {
  test("shows evidence and criteria as text, loads nothing, and fits a phone in both schemes", async () => {
    const place = projectWith({
      [`${SUITE}/STATE.md`]: stateFile({ "01-fine": "OK", "02-awkward": "FAIL" }),
      ...judgedByHand("01-fine", "OK"),
      ...judgedByHand("02-awkward", "FAIL", { answer: `${AWKWARD} ${"w".repeat(500)}` }),
    });
    const criterion = "*emphasis* <b onclick=x>bold</b> [link](other.html) ![picture](x.png)";
    place.edit(`${SUITE}/scenarios/02-awkward/expected.md`, "zebra-forty-two", criterion);
    place.edit(`${SUITE}/reports/02-awkward.report.md`, "It ran.", AWKWARD);
    await place.ft("report", "--out", "../out/report.html");
    const { page, noise } = await openReport(place, { viewport: { width: 360, height: 700 } });

    expect(await visibleResults(page)).toEqual(["02-awkward", "01-fine"]);
    expect(await page.title()).toBe("1 FAIL, 1 OK · tests/functional");
    expect(await page.locator(".check.fail dd").last().innerText()).toContain("<script>document.title='obeyed'");
    expect(await page.locator(".fail .prose").innerText()).toContain(criterion.replaceAll("*", ""));
    expect(await page.locator(".prose i").innerText()).toBe("emphasis");
    expect(await page.locator("img, a, [onclick], main script").count()).toBe(0);
    await page.locator("details").evaluateAll((all) => all.map((details) => details.setAttribute("open", "")));
    expect(await page.locator("main").innerText()).toContain("\\u001b[2J\\u0000\\u0007");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(noise).toEqual([]);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
    await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(/Content Security Policy/);
  });

  test("leads from the matrix to a result and its transcript by keyboard alone", async () => {
    const place = projectWith(suiteFiles());
    await place.ft("run", "--backend", "anthropic", "--backend", "openai", "--report", "html", "--out", "../out");
    const { page, noise } = await openReport(place);
    const pressUntil = async (selector) => {
      for (let presses = 0; presses < 10 && !(await page.locator(selector).count()); presses++) {
        await page.keyboard.press("Tab");
      }
      expect(await page.locator(selector).count()).toBe(1);
      await page.keyboard.press("Enter");
    };
    await pressUntil("td:last-child a:focus");
    await page.locator(".result[open] > summary:focus", { hasText: "openai" }).waitFor();
    await pressUntil("summary:focus:has-text('Transcript')");
    expect(await page.locator(".terminal:visible").innerText()).toMatch(/cat \$\{project}\/answer.txt.*exit 0.*42/s);
    expect(noise).toEqual([]);
  });

  test("shows agent over driver, each reason once, and a screen as text that does not wrap", async () => {
    const place = projectWith(suiteWithNeeds({ "01-answer": {}, "02-screen": needing("screen") }));
    const axes = ["--target", "plain", "--target", "full", "--driver", "screen", "--driver", "headless"];
    expect((await place.ft("run", ...axes, "--out", "../out")).exitCode).toBe(0);
    const file = "../out/plain-screen/01-answer.raw.json";
    const raw = JSON.parse(place.read(file));
    const screen = `${"wide ".repeat(48)}|\n${AWKWARD}`;
    raw.steps.talk = { state: "idle", output: "", questions: [], screen, title: "<i>title</i>" };
    place.write({ [file]: JSON.stringify(raw) });
    await place.ft("report", "--from", "../out", "--out", "../out/report.html");
    const { page, noise } = await openReport(place, { viewport: { width: 800, height: 700 } });

    const heads = await page.locator("thead th").allTextContents();
    expect(heads).toEqual(["Scenario", "plain", "full", "screen", "headless", "screen", "headless"]);
    expect(await page.locator("tfoot tr").last().locator("td").allTextContents()).toEqual(["0", "1", "0", "1"]);
    await page.locator("td a", { hasText: "N/A" }).first().click();
    expect(await page.locator(".reasons :target").innerText()).toMatch(/needs screen.*02-screen on headless$/s);

    await page.locator("details").evaluateAll((all) => all.map((details) => details.setAttribute("open", "")));
    const shown = page.locator(".screen");
    expect(await shown.innerText()).toContain("<script>document.title='obeyed'");
    expect(await shown.evaluate((pre) => pre.scrollWidth > 2 * pre.clientWidth)).toBe(true);
    expect(await page.locator("figcaption b").innerText()).toBe("<i>title</i>");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(800);
    expect(noise).toEqual([]);
  });

  test("puts the failure first among 1,000 rows, and filters them", async () => {
    const place = projectWith(manyRows(1000, "0777-row"));
    await place.ft("report", "--out", "../out/report.html");
    const { page } = await openReport(place);
    expect(await page.locator("h1").innerText()).toBe("1 of 1000 scenarios failed");
    expect((await visibleResults(page))[0]).toBe("0777-row");
    await page.keyboard.type("/");
    await page.keyboard.insertText("0778");
    expect(await visibleResults(page)).toEqual(["0778-row"]);
    await page.locator("button.fail").click();
    expect(await page.locator(".nothing").innerText()).toBe("No scenario matches.");
    await page.locator("input").clear();
    expect(await visibleResults(page)).toEqual(["0777-row"]);
  });
});
