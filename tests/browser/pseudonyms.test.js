// A class under pseudonyms, as the organiser, a student and a stranger see it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";

import { farmTest, REPOSITORY, screenshot } from "./harness.js";

const STUDENTS = ["Bartholomew Yeomanry", "Ottoline Fizzwick", "Wilhelmina Quarterdeck"];

farmTest("only the organiser sees real names, also as the table changes", async (farm) => {
  const starter = await readFile(path.join(REPOSITORY, "examples/brains/starter.c"), "utf8");
  const organiser = await farm.open("/new", { role: "admin" });
  await organiser.locator("select[name=game]").selectOption("tictactoe");
  await organiser.getByLabel("Pseudonyms").selectOption("yes");
  await organiser.getByLabel("Games in each match").fill("1000");
  await organiser.getByLabel("Pace").fill("20ms");
  const files = STUDENTS.map((name) => ({ name: `${name}.c`, mimeType: "text/plain", buffer: Buffer.from(starter) }));
  await organiser.getByLabel("Upload", { exact: true }).setInputFiles(files);
  await organiser.getByText(`${STUDENTS[2]}.c`).first().waitFor();
  await organiser.getByRole("button", { name: "Start the tournament" }).click();
  await organiser.waitForURL("**/tournaments/1");

  const { standings } = await farm.json("standings");
  const own = standings.find((row) => row.real_name === STUDENTS[1]).brain;
  const stranger = await farm.open("/tournaments/1");
  const student = await farm.open("/tournaments/1", { role: "entrant", name: STUDENTS[1] });
  await farm.run("pause", "1");
  for (const page of [organiser, stranger, student]) await page.locator(".state", { hasText: "paused" }).waitFor();

  await organiser.locator("#standings").getByRole("row", { name: `${own} ${STUDENTS[1]}` }).waitFor();
  await student.getByText(`You play here as ${own}.`).waitFor();
  for (const page of [stranger, student]) {
    assert.doesNotMatch(await page.locator("main").innerHTML(), /Yeomanry|Fizzwick|Quarterdeck/);
  }
  await screenshot(organiser, "pseudonyms-organiser");
  await screenshot(student, "pseudonyms-student");
});
