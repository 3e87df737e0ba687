// The organiser's page of grades, and a student's page of feedback.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { REPOSITORY, farmTest, screenshot } from "./harness.js";

async function download(farm, page, link) {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  const saved = path.join(farm.root, file.suggestedFilename());
  await file.saveAs(saved);
  return saved;
}

farmTest("an organiser fills in a sheet, and a student replays a loss offline", async (farm) => {
  farm.tolerate(/status of 400/);
  await farm.write("in/leeann_41_50001_bot.py", await readFile(path.join(REPOSITORY, "examples/brains/starter.py")));
  await farm.write("in/ngbo_LATE_42_50002_bot.py", "raise SystemExit('<script>alert(1)</script>')\n");
  await farm.run("run", "--game", "connect-four", "in", "--brain", "builtin=search:depth=3", "name=base", "pass=0.6");

  const page = await farm.open("/tournaments/1", { role: "admin" });
  await page.getByRole("link", { name: "Grades and feedback" }).click();
  const sheet = await farm.write("export.csv", 'Student,ID,Section,Agent (9)\nPoints Possible,,,20\n"Lee, Ann",41,A,\n');
  await page.getByLabel("Column").fill("Agent");
  await page.getByRole("button", { name: "Fill in" }).click();
  await page.getByRole("alert").getByText("choose an exported sheet").waitFor();
  await page.getByLabel("Exported sheet").setInputFiles(sheet);
  await page.getByRole("button", { name: "Fill in" }).click();
  await page.getByText("not in the sheet: ngbo").waitFor();
  await screenshot(page, "grades");
  const filled = await download(farm, page, page.getByRole("link", { name: "Save the sheet" }));
  assert.match(await readFile(filled, "utf8"), /Agent \(9\)\n.*\n"Lee, Ann",41,A,0\n$/);

  const feedback = async (name) => {
    const file = await download(farm, page, page.getByRole("row", { name }).getByRole("link"));
    return farm.open(pathToFileURL(file).href, { offline: true });
  };
  const crashed = await feedback("ngbo");
  await crashed.getByText("<script>alert(1)</script>").first().waitFor();
  await screenshot(crashed, "feedback-forfeit");
  const lost = await feedback("leeann");
  const replay = lost.frameLocator("iframe");
  await replay.getByRole("link", { name: "First position" }).click();
  await replay.getByRole("button", { name: "Play" }).click();
  await replay.getByRole("status").getByText("Move 2 of").waitFor();
  await screenshot(lost, "feedback");
});
