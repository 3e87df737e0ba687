// The page that leads an entrant from a sign-in link to `matchfarm connect`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";

import { farmTest, MATCHFARM, screenshot } from "./harness.js";

farmTest("an entrant runs the command that the page shows, and is marked as unconfined", async (farm) => {
  await farm.run("run", "--detach", "--open", "--format", "league", "--name", "autumn", "--game", "tictactoe", "builtin:random");
  const page = await farm.open("/entry", { role: "entrant", name: "Ann" });
  await page.getByRole("link", { name: "Play from your own machine" }).click();
  const command = await page.getByRole("region", { name: "autumn" }).locator("pre").innerText();
  await screenshot(page, "entry-connect");
  assert.match(command, /^matchfarm connect matchfarm:\/\/\w+@\S+ --tournament 1 -- python3 bot\.py$/);

  const words = command.split(" ").slice(1, -2);
  const connect = spawn(MATCHFARM, [...words, MATCHFARM, "brain", "greedy"], { stdio: "ignore", timeout: 120_000 });
  try {
    await page.goto(new URL("/tournaments/1", page.url()).href);
    await page.getByRole("row", { name: "Ann" }).getByText("unconfined").first().waitFor();
    await screenshot(page, "standings-unconfined");
  } finally {
    connect.kill("SIGKILL");
  }
});
