//! Plays the tournament, hands over each game as it is stored, and leaves nothing behind.

use std::collections::HashSet;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use matchfarm_client::error::bad_input;
use matchfarm_client::submission::RunsOn;
use matchfarm_client::tournament_file::Loaded;
use matchfarm_client::{output, upload};
use matchfarm_proto::TournamentState::{Finished, Stopped};
use matchfarm_proto::{Client, required, v1};
use tonic::Status;

use super::arguments::Request;
use super::definition::{self, Engines};
use super::game::Game;
use super::outputs::{End, Outputs};
use super::schedule::Schedule;
use super::{Args, Tool};
use crate::Global;
use crate::farm::{self, Farm, Need};
use crate::flags::WorkerFlags;
use crate::interrupts::Interrupts;

const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// The games to play at once on this machine.
fn concurrency(request: &Request) -> Result<usize> {
    let cores = matchfarm_worker::os::cores() as i64;
    let typed = i64::from(request.concurrency.unwrap_or(1));
    let games = if typed > 0 { typed } else { cores + typed };
    if games < 1 {
        Err(bad_input(format!(
            "-concurrency {typed}: this leaves none of the {cores} cores"
        )))
    } else if games > cores && !request.forces_concurrency {
        Err(bad_input(format!(
            "-concurrency {typed}: there are only {cores} cores; add -force-concurrency"
        )))
    } else {
        Ok(games as usize)
    }
}

/// The slots that the largest game fills.
fn slots_of_game(loaded: &Loaded) -> usize {
    let brains = &loaded.packed.tournament.brains;
    let mut threads = Vec::from_iter(brains.iter().map(|it| it.threads as usize));
    threads.sort_unstable();
    let ponders = loaded.extras.brains.values().any(|it| it.ponder);
    threads.iter().rev().take(1 + usize::from(ponders)).sum()
}

pub fn play(request: &Request, args: &Args, global: &Global) -> Result<ExitCode> {
    let schedule = Schedule::new(request)?;
    let end = match schedule.match_games() {
        0 => Outputs::open(request, &schedule)?
            .finish(End::Complete)
            .map(|()| End::Complete)?,
        _ => play_games(request, &schedule, args, global)?,
    };
    Ok(match (end, request.tool) {
        (End::Complete, _) | (End::Crash | End::Interrupted, Tool::Cutechess) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    })
}

fn play_games(request: &Request, schedule: &Schedule, args: &Args, global: &Global) -> Result<End> {
    let scratch =
        tempfile::TempDir::with_prefix("matchfarm-").context("cannot make a temporary folder")?;
    let is_on_farm = farm::has_standing_coordinator(global)?;
    let (mut global, mut flags) = (global.clone(), WorkerFlags::of_environment()?);
    if !is_on_farm && !args.keep {
        global.data = Some(scratch.path().join("data"));
    }
    let engines = if is_on_farm {
        Engines::Shipped(RunsOn::Farm)
    } else if args.keep || std::env::var_os("MATCHFARM_SANDBOX").is_some_and(|it| it != "off") {
        Engines::Shipped(RunsOn::ThisMachine {
            exe_runner: flags.exe_runner.is_some(),
        })
    } else {
        flags = flags.without_sandbox();
        Engines::InPlace
    };
    let loaded = definition::load(request, schedule, args, engines, scratch.path())?;
    let message = v1::Tournament::with_extras(&loaded.packed.tournament, &loaded.extras);
    if is_on_farm {
        farm::admission::check(&global, &message)?;
    }
    let need = match is_on_farm {
        true => Need::Detach,
        false => Need::Play {
            slots: Some(concurrency(request)? * slots_of_game(&loaded)),
            flags,
        },
    };
    let names = loaded
        .packed
        .tournament
        .brains
        .iter()
        .map(|it| it.name.clone());
    let mut brains = Vec::from_iter(names);
    if request.reverses {
        brains.reverse();
    }
    let mut outputs = Outputs::open(request, schedule)?;
    crate::block_on(async {
        let mut interrupts = Interrupts::catch()?;
        let Some(farm) = interrupts
            .unless(Farm::open(&global, need))
            .await
            .transpose()?
        else {
            return Ok(End::Interrupted);
        };
        let outcome = async {
            let uploading = upload::upload(farm.client(), &loaded.packed.files);
            if interrupts.unless(uploading).await.transpose()?.is_none() {
                return Ok(End::Interrupted);
            }
            // Not interruptible: a tournament that is stored must be stopped again.
            let id = create(&farm, message, &loaded.origin).await?;
            announce(request, args, is_on_farm, id);
            let mut feed = Feed {
                client: farm.client(),
                tournament: id.to_string(),
                request,
                schedule,
                brains,
                is_on_farm,
                last_game: 0,
                introduced: HashSet::new(),
                warnings: HashSet::new(),
            };
            let following = async {
                tokio::select! {
                    end = feed.follow(&mut outputs) => end,
                    error = farm.local_failure() => Err(error),
                }
            };
            let end = interrupts.unless(following).await;
            if end.is_none() {
                interrupts.ignore_repeated_signal().await;
            }
            if is_on_farm || args.keep {
                interrupts
                    .unless(clear_away(farm.client(), id, args.keep))
                    .await;
            }
            let end = end.unwrap_or(Ok(End::Interrupted));
            let finished = outputs.finish(*end.as_ref().unwrap_or(&End::Failure));
            end.and_then(|end| finished.map(|()| end))
        };
        let outcome = outcome.await;
        interrupts.unless(farm.close()).await;
        outcome
    })
}

fn announce(request: &Request, args: &Args, is_on_farm: bool, id: u64) {
    if is_on_farm {
        let slots = request.concurrency.map(|_| ", whatever -concurrency says");
        output::note(format_args!(
            "The coordinator's workers play tournament {id}{}.",
            slots.unwrap_or_default()
        ));
    } else if args.keep {
        output::note(format_args!("The games are kept as tournament {id}."));
    }
}

async fn create(farm: &Farm, tournament: v1::Tournament, origin: &v1::Origin) -> Result<u64> {
    let request = v1::CreateTournamentRequest {
        tournament: Some(tournament),
        origin: Some(origin.clone()),
    };
    let created = farm.client().admin().create_tournament(request).await?;
    Ok(required(created.into_inner().progress, "progress")?.id)
}

/// Stops the tournament if it is still running, and removes it unless it is to be kept.
async fn clear_away(client: &Client, id: u64, keep: bool) {
    let clear = async {
        let tournament = id.to_string();
        let request = v1::StopTournamentRequest {
            tournament: tournament.clone(),
        };
        // A tournament that has ended refuses to stop, and that is no fault.
        if let Err(status) = client.admin().stop_tournament(request).await
            && farm::is_outage(&status)
        {
            return Err(status);
        }
        if !keep {
            let request = v1::RemoveRequest {
                tournaments: vec![tournament],
                ..Default::default()
            };
            client.upkeep().remove(request).await?;
        }
        Ok(())
    };
    if let Err(status) = clear.await {
        let why = status.message();
        output::warn(format_args!(
            "tournament {id} stays with the coordinator, and may still be running: {why}"
        ));
    }
}

/// Reads a tournament's games in the order in which they are stored.
struct Feed<'a> {
    client: &'a Client,
    tournament: String,
    request: &'a Request,
    schedule: &'a Schedule,
    /// The tournament's names for the engines, in the order in which they were typed.
    brains: Vec<String>,
    is_on_farm: bool,
    last_game: u64,
    /// The engines whose own names have been asked for.
    introduced: HashSet<usize>,
    /// Those that were printed. A new connection is sent them all again.
    warnings: HashSet<String>,
}

impl Feed<'_> {
    async fn follow(&mut self, outputs: &mut Outputs<'_>) -> Result<End> {
        let mut has_said = false;
        loop {
            match self.watch(outputs).await {
                Err(error) if error.downcast_ref().is_some_and(farm::is_outage) => {
                    if !std::mem::replace(&mut has_said, true) {
                        output::note("Lost the coordinator; waiting for it to come back.");
                    }
                    tokio::time::sleep(RECONNECT_PAUSE).await;
                }
                outcome => return outcome,
            }
        }
    }

    async fn watch(&mut self, outputs: &mut Outputs<'_>) -> Result<End> {
        if let Some(end) = outputs.early_end() {
            return Ok(end);
        }
        let request = v1::WatchTournamentRequest {
            tournament: self.tournament.clone(),
        };
        let mut updates = self
            .client
            .results()
            .watch_tournament(request)
            .await?
            .into_inner();
        let mut waiting = None;
        while let Some(update) = updates.message().await? {
            let progress = required(update.progress, "progress")?;
            for warning in update.warnings {
                if self.warnings.insert(warning.clone()) {
                    outputs.warn(&warning)?;
                }
            }
            if let Some(end) = self
                .read_games(outputs)
                .await?
                .or_else(|| outputs.early_end())
            {
                return Ok(end);
            }
            match (progress.state(), &progress.pause_cause) {
                (Some(Finished), _) => return Ok(End::Complete),
                (Some(Stopped), _) => bail!("someone stopped tournament {}", progress.id),
                (_, Some(cause)) => bail!("the games cannot go on: {cause}"),
                _ => {}
            }
            // A local worker is always on its way.
            let is_news = progress.waiting != waiting;
            if let Some(why) = progress
                .waiting
                .as_ref()
                .filter(|_| is_news && self.is_on_farm)
            {
                output::note(format_args!("Waiting: {why}"));
            }
            waiting = progress.waiting;
        }
        Err(Status::unavailable("the coordinator is shutting down").into())
    }

    async fn read_games(&mut self, outputs: &mut Outputs<'_>) -> Result<Option<End>> {
        let request = v1::ListGamesRequest {
            tournament: self.tournament.clone(),
            stored_after: Some(self.last_game),
            dialogues: self.request.needs_dialogue(),
            ..Default::default()
        };
        let mut batches = self
            .client
            .results()
            .list_games(request)
            .await?
            .into_inner();
        while let Some(batch) = batches.message().await? {
            for stored in batch.games {
                let sides = [self.engine(&stored.first)?, self.engine(&stored.second)?];
                self.introduce(sides, outputs).await?;
                self.last_game = stored.id;
                let number = self.schedule.number(required(stored.key, "key")?);
                let number = number.unwrap_or(outputs.scores.games.len() as u64 + 1);
                // An earlier run has reported it, or it was voided after we had.
                if outputs.scores.has(number) {
                    continue;
                }
                if let Some(end) = outputs.add(&Game::new(stored, number, sides)?)? {
                    return Ok(Some(end));
                }
            }
        }
        Ok(None)
    }

    fn engine(&self, brain: &str) -> Result<usize> {
        let place = self.brains.iter().position(|it| it == brain);
        place.with_context(|| {
            format!("a game was played by {brain:?}, which is none of the engines")
        })
    }

    /// Fetches the names that these engines gave, when they have played their first game.
    async fn introduce(&mut self, sides: [usize; 2], outputs: &mut Outputs<'_>) -> Result<()> {
        if sides.iter().all(|it| self.introduced.contains(it)) {
            return Ok(());
        }
        let request = v1::GetSettingsRequest {
            tournament: self.tournament.clone(),
        };
        let settings = self
            .client
            .results()
            .get_settings(request)
            .await?
            .into_inner();
        for identity in settings.identities {
            let engine = self.engine(&identity.brain)?;
            if sides.contains(&engine) && self.introduced.insert(engine) {
                identity
                    .given_name
                    .into_iter()
                    .for_each(|it| outputs.note_given_name(engine, it));
            }
        }
        Ok(())
    }
}
