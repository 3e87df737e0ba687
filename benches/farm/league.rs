//! A large league: how soon a new version plays, and how soon the table shows it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use matchfarm_client::submission::{UnpackLimits, UploadedFile, uploaded_brain};
use matchfarm_client::upload::{Originals, submit_entry_to};
use matchfarm_core::brains::brain::ProtocolKind;
use matchfarm_core::rules::games;
use matchfarm_proto::v1::GetEntryRequest;
use matchfarm_proto::{Client, EntryState};
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::figure::{Figure, median};
use crate::harness::{Lab, items, repository_file, wait_for};
use crate::simulated_workers::SimulatedWorkers;
use crate::{Args, commands};

/// No version ever rests, so a newcomer has to get past the others.
const FORMAT: &str = "league:error=0.1,max=1000000";

/// Plays `games` games. Each entrant gets a second version along the way. Returns the games stored
/// each second.
fn fill(lab: &Lab, entrants: u64, games: u64) -> Result<f64> {
    let brain = |number| format!("[[brain]]\nbuiltin = 'random'\nname = 'e{number}'\n");
    let brains = String::from_iter((0..entrants).map(brain));
    let file = format!("game = 'gomoku'\nformat = '{FORMAT}'\nseed = 1\n{brains}");
    lab.write("league.toml", file);
    let simulated = SimulatedWorkers::with_strengths(lab, 20)?;
    lab.ok("run league.toml --open --protocol native --detach");
    let began = Instant::now();
    for number in 0..entrants {
        simulated.reach(games / 4 + number * games / 2 / entrants)?;
        lab.ok(format!("enter 1 builtin:random --name e{number} --force"));
    }
    let (ended, stored) = simulated.reach(games)?;
    lab.ok("pause 1");
    Ok(stored as f64 / (ended - began).as_secs_f64())
}

/// Waits until `field` of the entrant's row is above 0, and returns the time.
fn wait_for_row(lab: &Lab, name: &str, field: &str) -> Instant {
    wait_for(field, || {
        let league = lab.json("standings 1");
        let is_wanted = |row: &Value| row["brain"] == name && row[field].as_f64() > Some(0.0);
        let mut rows = items(&league["standings"]).iter();
        rows.any(is_wanted).then(Instant::now)
    })
}

/// Uploads the starter brain under a new token, and returns the time at which it passed its check.
fn upload(lab: &Lab, name: &str) -> Result<Instant> {
    let url = lab.ok(["token", "create", "--role", "entrant", "--name", name]);
    let file = UploadedFile {
        name: "starter.c".to_owned(),
        content: repository_file("examples/brains/starter.c"),
    };
    let (game, limits) = (games::parse("gomoku")?, UnpackLimits::ENTRANT);
    let (brain, files) = uploaded_brain(&[file], limits, &*game, Some(ProtocolKind::Native))?;
    Runtime::new()?.block_on(async {
        let (client, none) = (
            Client::connect(&url.trim().parse()?).await?,
            Originals::default(),
        );
        let mut entry =
            submit_entry_to(&client, "1", "", "starter", (&brain, &files), &none).await?;
        while matches!(
            entry.state(),
            Some(EntryState::Waiting | EntryState::Checking)
        ) {
            tokio::time::sleep(Duration::from_millis(10)).await;
            let response = client
                .entries()
                .get_entry(GetEntryRequest { id: entry.id })
                .await?;
            entry = response.into_inner().entry.context("no entry")?;
        }
        ensure!(entry.state() == Some(EntryState::Passed), "{entry:?}");
        Ok(Instant::now())
    })
}

pub fn measure(args: &Args) -> Result<Vec<Figure>> {
    let (entrants, games) = args.size((500, 1_000_000), (10, 1000));
    let games = args.league_games.unwrap_or(games);
    let lab = Lab::new();
    let mut coordinator = lab.coordinator();
    let rate = fill(&lab, entrants, games)?;
    let peak = commands::peak_memory(&coordinator)?;
    let began = Instant::now();
    coordinator.restart();
    let restart = began.elapsed().as_secs_f64();

    let _worker = lab.worker(&lab.token("worker"), "real", 1);
    let played = lab.json("status 1")[0]["games_played"].as_u64();
    let played = played.context("no count of games")?;
    lab.ok("resume 1");
    lab.wait_for_games(played + 100);
    let (mut first_games, mut ratings, mut tables) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..args.size(5, 1) {
        let name = format!("student{number}");
        let began = upload(&lab, &name)?;
        let first_game = wait_for_row(&lab, &name, "games");
        first_games.push((first_game - began).as_secs_f64());
        ratings.push((wait_for_row(&lab, &name, "elo_error") - first_game).as_secs_f64());
        tables.push(commands::time(&mut lab.command("standings 1"))?);
    }
    let worst = |seconds: &[f64]| seconds.iter().copied().fold(0.0, f64::max);
    let figure = |what: &str, seconds: Vec<f64>, target| {
        let figure = Figure::new(what, worst(&seconds), "s").at_most(target);
        figure.detail(format!(
            "the worst of {}; median {:.2} s",
            seconds.len(),
            median(seconds)
        ))
    };
    let league = format!(
        "a league of {entrants} entrants, {} versions and {games} games",
        2 * entrants
    );
    Ok(vec![
        figure(
            &format!("From an upload's check to the end of its first game, in {league}"),
            first_games,
            5.0,
        ),
        figure("From that game until the table has its Elo", ratings, 1.0),
        figure("Reading that league's standings", tables, 1.0),
        Figure::new("Restarting its coordinator", restart, "s"),
        Figure::new("Its coordinator, at most", peak, "MiB")
            .detail(format!("it stored {rate:.0} games a second")),
    ])
}
