// Uses the dashboard in Chromium as a person would. The runs are made by tests/cli/dashboard.rs.
// Arguments: the dashboard's address, Chromium, a file that lets the held agent go on, and a folder
// for screenshots.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const [url, executablePath, go, shots] = process.argv.slice(2);
const { chromium } = createRequire(import.meta.url)("playwright-core");
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, locale: "en-GB" });
page.setDefaultTimeout(90_000);
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));

const see = (text) => page.getByText(text).first().waitFor();
const shoot = (name) => page.screenshot({ path: `${shots}/${name}.png`, fullPage: true });
async function open(title) {
  await page.getByRole("link", { name: "proofrun", exact: true }).click();
  await page.locator("a.row", { hasText: title }).press("Enter");
  await page.getByRole("heading", { level: 1, name: title }).waitFor();
}

try {
  await page.goto(url);
  await see("Earlier");
  assert.deepEqual(await page.locator("h2").allTextContents(), ["Waiting for you2", "Running1", "Earlier3"]);
  assert.ok(!page.url().includes("token"));
  await shoot("list");

  await open("Fix the doubling bug");
  await page.locator(".file", { hasText: "double.sh" }).locator("aside").getByText("loaded").waitFor();
  await shoot("passed");

  // A paused run records the answer, and the page shows the command that continues it.
  await open("Let the agent send mail");
  await page.locator("table").getByText("send_mail", { exact: true }).waitFor();
  await page.locator(".file").first().waitFor();
  await page.emulateMedia({ colorScheme: "dark" });
  await shoot("review-dark");
  await page.getByRole("textbox").fill("not without a test");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.locator(".next code", { hasText: /^proofrun resume .* --verify-cmd/ }).waitFor();
  await shoot("answered-dark");
  await page.getByRole("button", { name: "Light / dark" }).click();

  // Output streams in, stays text, and a waiting engine takes the answer.
  await open("live");
  await see("<img src=x onerror=alert(1)>");
  await shoot("running");
  writeFileSync(go, "");
  await page.getByRole("button", { name: "Approve" }).waitFor();
  await page.locator("#node-talk").click();
  await see("second line");
  assert.equal(await page.locator("main img").count(), 0);
  await shoot("gate");
  await page.getByRole("button", { name: "Approve" }).click();
  await see("Passed: ");

  await open("checkpoint");
  await page.getByRole("textbox").fill("MIT");
  await page.setViewportSize({ width: 420, height: 800 });
  await shoot("checkpoint-narrow");
  await page.getByRole("button", { name: "Send the answer" }).click();
  await see("Go on with");
  await page.setViewportSize({ width: 1200, height: 900 });

  await open("large");
  await page.locator("#node-n0").click();
  await page.keyboard.press("ArrowRight");
  await see("Output of n1");
  const boxes = await page.locator(".node").evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect()));
  assert.equal(boxes.length, 200);
  assert.ok(boxes.every((box) => box.width > 80 && box.right < 1200));
  await shoot("large");

  await open("broken");
  await see("no such target");
  await shoot("failed");
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
