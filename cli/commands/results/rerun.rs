//! `matchfarm rerun`: plays a stored game again on this machine, and shows its dialogue.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;
use matchfarm_client::download::Downloaded;
use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, count, safe_line, safe_text};
use matchfarm_client::report::forfeit::forfeits;
use matchfarm_client::report::games::{json_line, referee_game, score_text};
use matchfarm_client::rules_file;
use matchfarm_core::brains::referee_package::RefereePackage;
use matchfarm_core::key::GameKey;
use matchfarm_core::pseudonyms::NameMask;
use matchfarm_core::random::derive_seed;
use matchfarm_core::rules::opening::Opening;
use matchfarm_core::tournament::formats;
use matchfarm_proto::v1::{self, GetGameRequest, GetTournamentRequest, StoredGame};
use matchfarm_proto::{Client, required};
use matchfarm_worker::play::{Entrant, Host, Job, Slot};

use crate::farm::{self, Need};
use crate::flags::WorkerFlags;
use crate::follow::dialogues;
use crate::{Global, folders};

#[derive(clap::Args)]
pub struct Args {
    /// The id that `games` shows
    game_id: u64,
    /// Write the dialogues into this folder, and not to standard output
    #[arg(long, value_name = "DIR")]
    log_dialogue: Option<PathBuf>,
    #[command(flatten)]
    worker: WorkerFlags,
}

/// The brains' names in the order of `dialogues`: by side, or by seat in a referee game.
fn names(game: &StoredGame) -> Vec<&String> {
    match game.brains.is_empty() {
        true => vec![&game.first, &game.second],
        false => game.brains.iter().collect(),
    }
}

/// The job that a worker was given for the game, with its dialogue logged.
async fn job_of(client: &Client, stored: &StoredGame) -> anyhow::Result<Job> {
    let (id, tournament) = (stored.id, stored.tournament_id.to_string());
    let request = GetTournamentRequest {
        tournament,
        as_in_game: Some(id),
    };
    let response = client.admin().get_tournament(request).await?.into_inner();
    let (tournament, extras) = required(response.tournament, "tournament")?.into_parts()?;
    let refuse = |why: &str| {
        Err(bad_input(format!(
            "game {id} cannot be played again, since {why}"
        )))
    };
    if formats::is_handed_in(&tournament.format) {
        return refuse("the farm did not schedule it");
    }
    let played = required(stored.played.as_ref(), "played game")?;
    let mut names = names(stored);
    if played.swapped {
        names.reverse();
    }
    let (mut seats, mut tuned) = (Vec::new(), Vec::new());
    for name in names {
        let mut brains = (0..).zip(&tournament.brains);
        let (number, brain) = required(brains.find(|(_, it)| it.name == *name), "brain")?;
        if brain.dial_in().is_some() {
            return refuse("one of its brains dialled in from its entrant's own machine");
        }
        if brain.remote().is_some_and(|remote| !remote.reconnect) {
            return refuse("a brain with reconnect = false takes only one connection");
        }
        let brain = Arc::new(brain.clone());
        seats.push(Entrant { number, brain });
        tuned.extend(stored.tuned.get(name).cloned().map(Vec::from));
    }
    let mut conditions = tournament.conditions;
    (conditions.log_dialogue, conditions.pace) = (true, Default::default());
    // In Swap2 the brains made the opening themselves.
    let given_plies = if conditions.swap2 {
        0
    } else {
        played.opening_plies
    };
    let moves = played
        .moves
        .split_ascii_whitespace()
        .take(given_plies as usize);
    let key = GameKey::from(required(stored.key, "key")?);
    Ok(Job {
        tournament: format!("rerun-{id}"),
        conditions: Arc::new(conditions),
        extras: Arc::new(extras),
        seats: seats.into_iter().collect(),
        opening: Opening {
            start: played.start.clone(),
            moves: moves.map(str::to_owned).collect(),
        },
        seed: derive_seed(tournament.seed, "game", &key.parts()),
        referee_seed: referee_game(stored).map_or(0, |game| game.seed),
        measured: None,
        tuned,
        slots: 1,
    })
}

fn digests(job: &Job) -> Vec<String> {
    let referee = RefereePackage::of_spec(&job.conditions.game);
    let of_referee = referee.iter().flat_map(|it| &it.program.files);
    let of_brains = job.seats.iter().flat_map(|seat| seat.brain.files());
    of_brains
        .chain(of_referee)
        .map(|file| file.digest.clone())
        .collect()
}

/// The moves, or a referee game's answers.
fn steps(game: &StoredGame) -> Vec<String> {
    match (referee_game(game), &game.played) {
        (Some(game), _) => game.answers.iter().map(|it| it.lines.join(" ")).collect(),
        (None, played) => {
            let moves = played
                .iter()
                .flat_map(|it| it.moves.split_ascii_whitespace());
            moves.map(str::to_owned).collect()
        }
    }
}

/// The number, from 1, of the first step that differs, and a sentence about that.
fn compare(stored: &StoredGame, again: &StoredGame) -> (Option<usize>, String) {
    let noun = referee_game(stored).map_or("move", |_| "answer");
    let (old, new, id) = (steps(stored), steps(again), stored.id);
    let is_same = |at: usize| match old.get(at).zip(new.get(at)) {
        Some((old, new)) => old == new || stored.has_pseudonyms && NameMask::fits(old, new),
        None => false,
    };
    let Some(at) = (0..old.len().max(new.len())).find(|&at| !is_same(at)) else {
        let steps = count(old.len() as u64, noun);
        return (None, format!("It has the same {steps} as game {id}."));
    };
    let [old, new] = [old, new].map(|steps| match steps.get(at) {
        Some(step) => safe_line(step).into_owned(),
        None => "the end".to_owned(),
    });
    let number = at + 1;
    let text = format!("It differs from game {id} at {noun} {number}: {new} in place of {old}.");
    (Some(number), text)
}

fn result_text(game: &StoredGame) -> String {
    let unplayed = v1::PlayedGame::default();
    let played = game.played.as_ref().unwrap_or(&unplayed);
    let result = match referee_game(game) {
        Some(game) => format!(
            "ranks {:?}",
            Vec::from_iter(game.seats.iter().map(|it| it.rank))
        ),
        None => score_text(played.winner.as_deref()).to_owned(),
    };
    format!("{result} ({})", played.reason)
}

/// Plays the job, and returns the new game in the place of `stored`.
fn play(job: Job, host: Arc<Host>, stored: &StoredGame) -> anyhow::Result<StoredGame> {
    let seats = job.seats.clone();
    let factor = stored.played.as_ref().and_then(|it| it.scale_factor);
    let report = Slot::play_alone(host, job, factor)
        .map_err(|void| anyhow!("the game could not be played: {}", safe_text(&void.cause)))?;
    for said in &report.brains {
        let seat = seats.iter().find(|seat| seat.number == said.brain);
        let name = &required(seat, "brain")?.brain.name;
        for notice in said.notices.iter().chain(said.search_faults.values()) {
            output::warn(safe_line(&format!("brain {name:?}: {notice}")));
        }
    }
    let mut again = StoredGame {
        played: report.played,
        worker: String::new(),
        finished_at_ms: 0,
        // The new game is not masked, and only an admin sees it.
        has_pseudonyms: false,
        ..stored.clone()
    };
    let is_swapped = |game: &StoredGame| game.played.as_ref().is_some_and(|it| it.swapped);
    if is_swapped(&again) != is_swapped(stored) {
        std::mem::swap(&mut again.first, &mut again.second);
        std::mem::swap(&mut again.first_time, &mut again.second_time);
    }
    Ok(again)
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    args.worker.check(global)?;
    if let Some(folder) = &args.log_dialogue {
        folders::warn_if_named_as_file(folder, "the log of dialogues");
        folders::check_writable(folder)?;
    }
    let data = farm::local_data(global)?;
    let (stored, job, files) = farm::with_client(global, Need::Read, async |client| {
        let request = GetGameRequest { id: args.game_id };
        let response = client.results().get_game(request).await?;
        let stored = required(response.into_inner().game, "game")?;
        rules_file::fetch(client, &stored.game).await?;
        let job = job_of(client, &stored).await?;
        let files = Downloaded::fetch(client, data.as_deref(), &digests(&job)).await?;
        Ok((stored, job, files))
    })?;
    let host = Host::new(args.worker.host_options(1, global), Arc::new(files));
    let again = play(job, host.map_err(bad_input)?, &stored)?;
    let (differs_at, comparison) = compare(&stored, &again);
    let dialogues = &required(again.played.as_ref(), "played game")?.dialogues;
    if let Some(folder) = &args.log_dialogue {
        let files = count(dialogues::write_game(&again, folder)?, "dialogue");
        output::note(format_args!("Wrote {files} to {}.", folder.display()));
    }
    if global.json {
        let mut document = json_line(&again)?;
        document["dialogues"] = dialogues.as_slice().into();
        document["differs_at"] = differs_at.into();
        return Ok(output::print_json(&document)?);
    }
    let shown = names(&again).into_iter().zip(dialogues);
    for (name, dialogue) in shown.filter(|(_, it)| !it.is_empty() && args.log_dialogue.is_none()) {
        output::print_heading(&format!("Dialogue with {}", safe_line(name)))?;
        output::print_line(format_args!("{}\n", safe_text(dialogue.trim_end())))?;
    }
    for forfeit in forfeits(&again) {
        output::print_line(safe_text(&forfeit.sentence()))?;
        if !forfeit.incident.stderr.is_empty() {
            output::print_line(safe_text(forfeit.incident.stderr.trim_end()))?;
        }
    }
    let (new, old) = (result_text(&again), result_text(&stored));
    Ok(output::print_line(format_args!(
        "The game ended {new}, and the stored one {old}. {comparison}"
    ))?)
}
