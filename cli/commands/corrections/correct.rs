//! `matchfarm withdraw`, `void` and `overrule`, and what all corrections share.

use std::str::FromStr;

use clap::builder::NonEmptyStringValueParser;
use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, safe_line};
use matchfarm_client::report::standings::Standings;
use matchfarm_client::report::{audit, progress};
use matchfarm_core::input::suggest;
use matchfarm_core::rules::game::Winner;
use matchfarm_proto::TournamentState::{Paused, Running};
use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::v1::{CorrectTournamentRequest, Overruling};
use matchfarm_proto::{Client, required};

use crate::Global;
use crate::farm::{self, Need};
use crate::flags::NamedTournament;

#[derive(clap::Args)]
pub struct Note {
    /// The reason, kept in the audit trail, which anyone who sees the results can read
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl Note {
    pub fn text(&self) -> Option<String> {
        self.note.clone().filter(|note| !note.trim().is_empty())
    }

    pub fn request(&self, tournament: String, correction: Correction) -> CorrectTournamentRequest {
        CorrectTournamentRequest {
            tournament,
            correction: Some(correction),
            note: self.text(),
            ..CorrectTournamentRequest::default()
        }
    }
}

/// Refuses a coordinator from before levels and commits, which would ignore `what` without a word.
pub async fn ensure_knows_extras(
    client: &Client,
    tournament: &str,
    what: &str,
) -> anyhow::Result<()> {
    match Standings::fetch(client, tournament).await?.progress.level {
        Some(_) => Ok(()),
        None => Err(bad_input(format!(
            "the coordinator is too old for {what}; upgrade it"
        ))),
    }
}

#[derive(clap::Args)]
pub struct Withdraw {
    #[command(flatten)]
    named: NamedTournament,
    /// The brain's name
    brain: String,
    #[command(flatten)]
    note: Note,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("games").args(["worker", "game"]).required(true))]
pub struct Void {
    /// The tournament's number or name; may be left out with --game
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    tournament: Option<String>,
    /// Every game that this worker refereed
    #[arg(long, value_name = "NAME", requires = "tournament")]
    worker: Option<String>,
    /// One game, by the id that `games` shows
    #[arg(long, value_name = "GAME_ID")]
    game: Option<u64>,
    #[command(flatten)]
    note: Note,
}

#[derive(clap::Args)]
pub struct Overrule {
    /// The id that `games` shows
    game_id: u64,
    /// Who won: first, second or draw (or 1-0, 0-1, 1/2-1/2). In a referee game also ranks=2,1,3 or
    /// scores=5,9,0, by seat
    #[arg(value_parser = parse_result)]
    result: Overruling,
    #[command(flatten)]
    note: Note,
}

/// Reads numbers that are separated by commas. `wanted` says what `is_valid` accepts.
fn numbers<T: FromStr>(
    list: &str,
    wanted: &str,
    is_valid: fn(&T) -> bool,
) -> Result<Vec<T>, String> {
    let read = |word: &str| {
        let number = word.trim().parse().ok().filter(is_valid);
        number.ok_or_else(|| format!("{word:?} is not {wanted}"))
    };
    list.split(',').map(read).collect()
}

fn parse_result(text: &str) -> Result<Overruling, String> {
    let mut overruling = Overruling::default();
    match text.split_once('=').map(|(key, list)| (key.trim(), list)) {
        Some(("ranks", list)) => overruling.ranks = numbers(list, "a rank from 1", |&it| it > 0)?,
        Some(("scores", list)) => {
            overruling.scores = numbers(list, "a number", |it: &f64| it.is_finite())?;
        }
        Some((key, _)) => return Err(suggest::hint(key, &["ranks", "scores"])),
        None if text.contains(',') => return Err(format!("write ranks={text} or scores={text}")),
        None => overruling.winner = parse_winner(text)?.to_string(),
    }
    Ok(overruling)
}

fn parse_winner(text: &str) -> Result<Winner, String> {
    match text {
        "1-0" => Ok(Winner::First),
        "0-1" => Ok(Winner::Second),
        "1/2-1/2" | "½-½" => Ok(Winner::Draw),
        _ => (text.parse()).map_err(|_| suggest::hint(text, &["first", "second", "draw"])),
    }
}

pub fn withdraw(args: Withdraw, global: &Global) -> anyhow::Result<()> {
    let correction = Correction::WithdrawBrain(args.brain);
    let request = args.note.request(args.named.tournament, correction);
    correct(global, async |_| Ok(request))
}

pub fn void(args: Void, global: &Global) -> anyhow::Result<()> {
    let correction = match args.game {
        Some(game) => Correction::VoidGame(game),
        None => Correction::VoidWorker(args.worker.unwrap_or_default()),
    };
    let tournament = args.tournament.unwrap_or_default();
    let request = args.note.request(tournament, correction);
    correct(global, async |_| Ok(request))
}

pub fn overrule(args: Overrule, global: &Global) -> anyhow::Result<()> {
    let correction = Correction::Overrule(Overruling {
        game_id: args.game_id,
        ..args.result
    });
    let request = args.note.request(String::new(), correction);
    correct(global, async |_| Ok(request))
}

/// Sends the correction that `prepare` makes, and prints the result.
pub fn correct(
    global: &Global,
    prepare: impl AsyncFnOnce(&Client) -> anyhow::Result<CorrectTournamentRequest>,
) -> anyhow::Result<()> {
    let (has_note, mut response) = farm::with_client(global, Need::Change, async |client| {
        let request = prepare(client).await?;
        let has_note = request.note.is_some();
        let response = client.admin().correct_tournament(request).await?;
        Ok((has_note, response.into_inner()))
    })?;
    let progress = required(response.progress, "progress")?;
    let correction = required(response.correction, "correction")?;
    if has_note && correction.note.is_none() {
        let warning = "the note was not kept, since the coordinator is an older matchfarm";
        response.warnings.push(warning.to_owned());
    }
    if global.json {
        let mut document = progress::document(&progress);
        document["correction"] = audit::document(correction);
        if let Some(plan) = &response.replay {
            document["replay"] = super::replay::document(plan);
        }
        document["warnings"] = response.warnings.as_slice().into();
        output::print_json(&document)?;
    } else {
        let (label, detail) = (progress::label(&progress), safe_line(&correction.detail));
        output::print_line(format_args!("Corrected {label}: {detail}"))?;
    }
    response.warnings.iter().for_each(output::warn);
    let is_idle = progress.state() == Some(Paused)
        || progress.state() == Some(Running) && !farm::has_standing_coordinator(global)?;
    if is_idle && progress.games_total != Some(progress.games_played) {
        let (games, id) = (progress::games_text(&progress), progress.id);
        let otherwise = match progress.state() == Some(Running) {
            true => ", as does a coordinator that is started on this data folder",
            false => "",
        };
        output::note(format_args!(
            "It has played {games}; `matchfarm resume {id}` plays the rest{otherwise}."
        ));
    }
    Ok(())
}
