// An open league, as the organiser and a student see it from different time zones.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";

import { farmTest, REPOSITORY, screenshot } from "./harness.js";

const STARTER = await readFile(path.join(REPOSITORY, "examples/brains/starter.c"), "utf8");

async function upload(page, name) {
  const buffer = Buffer.from(`// ${name}\n${STARTER}`);
  await page.getByLabel("Files").setInputFiles({ name, mimeType: "text/plain", buffer });
  await page.getByRole("button", { name: "Upload and check" }).dblclick();
}

farmTest("a student uploads to an open league, is late, and gets an extension", async (farm) => {
  farm.tolerate(/status of 400/);
  const organiser = await farm.open("/new", { role: "admin", locale: "en-GB", timezoneId: "Europe/Berlin" });
  await organiser.locator("input[name=name]").fill("Term");
  await organiser.locator("select[name=game]").selectOption("tictactoe");
  await organiser.locator("select[name=format]").selectOption("league");
  await organiser.getByLabel("Open to uploads").selectOption("yes");
  await organiser.locator("input[name=deadline]").fill("1 March 2090, 5pm");
  await screenshot(organiser, "course-new");
  await organiser.locator("#start").click();
  await organiser.locator(".facts").getByText(/1 Mar 2090, 17:00/).waitFor();
  assert.equal((await farm.json("show", "1")).deadline, "2090-03-01T16:00:00Z");
  await farm.run("enter", "1", "builtin:greedy", "--name", "greedy");

  const student = await farm.open("/entry", { role: "entrant", name: "Ann", locale: "en-GB", timezoneId: "Asia/Tokyo" });
  const card = student.getByRole("region", { name: "Tournament" });
  await card.getByText(/2 Mar 2090, 0?1:00/).waitFor();
  await upload(student, "first.c");
  await card.getByText(/and are \w+ of 2/).waitFor();
  assert.equal(await student.getByRole("region", { name: "Uploads" }).getByRole("link").count(), 1);

  await farm.run("amend", "1", "--deadline", "now");
  await upload(student, "second.c");
  await student.getByRole("region", { name: "Report" }).getByText("came after the deadline").waitFor();
  await screenshot(student, "course-late");

  await farm.run("token", "create", "--role", "entrant", "--name", "Bo", "--team", "Red");
  await organiser.getByRole("link", { name: "Uploads" }).click();
  await organiser.getByRole("row", { name: "Ann" }).getByText("late").waitFor();
  await organiser.getByRole("row", { name: "Red Bo" }).getByText("No upload yet").waitFor();
  await organiser.getByLabel("Entrant").selectOption("Ann");
  await organiser.getByLabel("Until").fill("03/04/2090");
  await organiser.getByLabel("Note").fill("agreed");
  await organiser.getByRole("button", { name: "Extend" }).click();
  await organiser.getByRole("alert").getByText("ambiguous").waitFor();
  await screenshot(organiser, "course-entries");
  await organiser.getByLabel("Until").fill("2090-03-04 12:00");
  await organiser.getByRole("button", { name: "Extend" }).dblclick();
  await organiser.getByText(/Extension until .*4 Mar 2090, 12:00/).waitFor();
  const extensions = (await farm.json("audit", "1")).filter((entry) => entry.action === "extend");
  assert.deepEqual(extensions.map((entry) => entry.note), ["agreed"]);

  const downloading = organiser.waitForEvent("download");
  await organiser.getByRole("link", { name: "Download all uploads" }).click();
  const zip = await readFile(await (await downloading).path());
  assert.ok(zip.includes("Ann/second.c") && zip.includes(STARTER));

  await student.reload();
  await card.getByText(/Your extension: .*4 Mar 2090, 20:00/).waitFor();
  await card.getByRole("row", { name: "Version 2" }).waitFor();
  await screenshot(student, "course-versions");
});
