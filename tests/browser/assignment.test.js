// An assignment whose harness is given in the form, and a student's function under it.

import assert from "node:assert/strict";
import path from "node:path";

import { farmTest, REPOSITORY, screenshot } from "./harness.js";

const EXAMPLE = path.join(REPOSITORY, "examples/course/python");

farmTest("a student's function is checked and plays under the form's harness", async (farm) => {
  farm.tolerate(/status of 400/);
  const organiser = await farm.open("/new", { role: "admin" });
  await organiser.locator("select[name=game]").selectOption("connect-four");
  await organiser.locator("select[name=format]").selectOption("league");
  await organiser.getByLabel("Open to uploads").selectOption("yes");
  await organiser.getByRole("button", { name: "Add all entrants" }).click();
  const row = organiser.locator(".brains > li").filter({ hasText: "All entrants" });
  await row.getByText("Settings").click();
  await row.getByLabel("Module").fill("player");
  await row.getByLabel("Harness", { exact: true }).setInputFiles(path.join(EXAMPLE, "harness/harness.py"));
  await row.getByText("Uploaded: harness.py").waitFor();
  await screenshot(organiser, "assignment-new");
  await organiser.locator("#start").click();
  await organiser.waitForURL("/tournaments/1");
  assert.equal((await farm.json("show", "1")).module, "player.py");
  await farm.run("enter", "1", "builtin:random");

  const student = await farm.open("/entry?tournament=1", { role: "entrant", name: "Ann" });
  const upload = async (name) => {
    await student.getByLabel("Files").setInputFiles(path.join(EXAMPLE, "submissions", name));
    await student.getByRole("button", { name: "Upload and check" }).click();
  };
  await upload("dev.py");
  await student.getByText("(player.py, line 6)").first().waitFor();
  await screenshot(student, "assignment-failed");
  await upload("ben.py");
  await student.getByText(/and are \w+ of 2/).waitFor();
});
