//! `matchfarm amend`: changes a tournament's settings while it is under way.

use std::time::Duration;

use matchfarm_client::deadline;
use matchfarm_core::input::units::parse_duration;
use matchfarm_core::limits::{MAX_GAMES, MAX_LEVEL, MAX_PRIORITY};
use matchfarm_proto::micros;
use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::v1::{Amendment, GetSettingsRequest};

use super::correct::{Note, correct, ensure_knows_extras};
use crate::Global;
use crate::flags::NamedTournament;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: NamedTournament,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    note: Note,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Settings {
    /// Grace before a loss on time, for the games that have not begun
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    margin: Option<Duration>,
    /// Allowance for start and handshake, for the games that have not begun
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    startup: Option<Duration>,
    /// Take only the slots that tournaments of a higher level leave idle
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(i32).range(i64::from(-MAX_LEVEL)..=i64::from(MAX_LEVEL)))]
    level: Option<i32>,
    /// Share of the workers, against other tournaments'
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_PRIORITY)))]
    priority: Option<u32>,
    /// Games in each match of a round robin or gauntlet, or the cap of an SPRT, which none lifts
    #[arg(long, value_name = "N", value_parser = parse_games)]
    games: Option<u32>,
    /// When an open tournament's uploads become late, as in "2030-03-01 17:00", now or none
    #[arg(long, value_name = "TIME")]
    deadline: Option<String>,
}

/// `none` is sent as `MAX_GAMES`, which means no cap.
fn parse_games(text: &str) -> Result<u32, String> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(MAX_GAMES);
    }
    let games = text.parse().ok().filter(|it| (1..MAX_GAMES).contains(it));
    games.ok_or_else(|| format!("give a number from 1 to {}, or none", MAX_GAMES - 1))
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let deadline = args
        .settings
        .deadline
        .as_deref()
        .map(deadline::read_and_note)
        .transpose()?;
    let correction = Correction::Amend(Amendment {
        margin_us: args.settings.margin.map(micros),
        startup_us: args.settings.startup.map(micros),
        level: args.settings.level,
        priority: args.settings.priority,
        games: args.settings.games,
        deadline_ms: deadline.map(|it| it.unwrap_or(0)),
    });
    let request = args.note.request(args.named.tournament, correction);
    correct(global, async |client| {
        // A coordinator that is too old to amend also lacks this call, which then fails with advice
        // to upgrade.
        let tournament = request.tournament.clone();
        let probe = GetSettingsRequest { tournament };
        client.results().get_settings(probe).await?;
        if args.settings.level.is_some() {
            ensure_knows_extras(client, &request.tournament, "levels").await?;
        }
        if deadline.is_some() {
            ensure_knows_extras(client, &request.tournament, "deadlines").await?;
        }
        Ok(request)
    })
}
