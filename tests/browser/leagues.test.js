// A league: started from the form, with a page for each entrant that follows its new versions.

import assert from "node:assert/strict";

import { farmTest, screenshot } from "./harness.js";

farmTest("a league's pages show ranks, versions, history and losses", async (farm) => {
  const form = await farm.open("/new", { role: "admin" });
  assert.equal(await form.locator('option[value="league"]').count(), 1);

  const flags = "--game connect-four --seed 1 --openings random:plies=2 --format league:max=60";
  await farm.run("run", ...flags.split(" "), "--detach");
  const page = await farm.open("/tournaments/1");
  await page.getByText("No brain has entered yet.").waitFor();
  await farm.run("enter", "1", "builtin:random", "--anchor", "1000");
  await farm.run("enter", "1", "builtin:greedy");
  await farm.run("enter", "1", "builtin:random", "--name", "Ada");
  await page.getByText(/idle until a new version enters: .*max=60/).waitFor();
  await farm.run("enter", "1", "builtin:greedy", "--name", "Ada");
  const row = page.locator('#standings tr[data-key="Ada"]');
  await row.getByText("v2").waitFor();
  await row.locator(".margin").waitFor();
  await screenshot(page, "league");

  await row.getByRole("link", { name: "Ada" }).click();
  await page.getByText(/Rank \d of 3/).waitFor();
  assert.equal(await page.locator("#versions tbody tr").count(), 2);
  await page.locator("#entrant path.curve").nth(1).waitFor({ state: "attached" });
  await page.locator("#losses tbody tr").first().waitFor();
  await screenshot(page, "league-entrant");
  await page.locator('#losses a[href^="/games/"]').first().click();
  await page.waitForURL(/\/games\/\d+/);
});
