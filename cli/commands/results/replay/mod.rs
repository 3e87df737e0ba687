//! `matchfarm replay`: a stored game, step by step.

mod board;
mod referee;
mod steps;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use console::Term;
use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, count, safe_line};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::report::games::{json_line, referee_game};
use matchfarm_client::rules_file;
use matchfarm_core::input::units::parse_duration;
use matchfarm_proto::required;
use matchfarm_proto::v1::GetGameRequest;

use self::board::BoardReplay;
use self::referee::RefereeReplay;
use self::steps::Steps;
use crate::Global;
use crate::farm::{self, Need};

#[derive(clap::Args)]
pub struct Args {
    /// The id that `games` shows
    game_id: u64,
    /// Play the moves by themselves, this far apart (as in 500ms), and not by keys
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pace: Option<Duration>,
    /// Begin after this many moves, or turns of a referee game; when piped, print only that position
    #[arg(long, value_name = "N")]
    ply: Option<usize>,
    /// Save the pictures of a referee game in this folder, as SVG files
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    // The farm is closed before the replay starts, since the user may take a long time over it.
    let (stored, names) = farm::with_client(global, Need::Read, async |client| {
        let request = GetGameRequest { id: args.game_id };
        let response = client.results().get_game(request).await?;
        let stored = required(response.into_inner().game, "game")?;
        rules_file::fetch(client, &stored.game).await?;
        let tournament = stored.tournament_id.to_string();
        Ok((stored, RealNames::fetch(client, Some(tournament)).await?))
    })?;
    let mut json = global.json.then(|| json_line(&stored)).transpose()?;
    match (&mut json, names.who_is_who(&stored)) {
        (Some(document), _) => names.add_to(document, &stored),
        (None, Some(sentence)) => output::note(safe_line(&sentence)),
        (None, None) => {}
    }
    let replay: Box<dyn Steps> = match (referee_game(&stored), &args.pictures) {
        (None, Some(_)) => {
            let id = args.game_id;
            return Err(bad_input(format!(
                "game {id} is a board game, and has no pictures"
            )));
        }
        (None, None) => Box::new(BoardReplay::new(stored)?),
        (Some(_), folder) => {
            let replay = RefereeReplay::new(stored)?;
            if json.is_none() || folder.is_some() {
                replay.save_pictures(folder.as_deref())?;
            }
            Box::new(replay)
        }
    };
    if let Some(json) = json {
        return Ok(output::print_json(&json)?);
    }

    let (begin, end) = (args.ply.unwrap_or(0), replay.last());
    if begin > end {
        let (id, steps) = (args.game_id, count(end as u64, replay.noun()));
        return Err(bad_input(format!("game {id} has only {steps}")));
    }
    let term = Term::buffered_stdout();
    match args.pace {
        Some(pace) if term.is_term() => replay.play(term, begin, pace)?,
        None if term.is_term() && io::stdin().is_terminal() => replay.step(term, begin)?,
        _ => replay.print(begin, args.ply.unwrap_or(end))?,
    }
    Ok(())
}
