//! Games that a brain lost through a fault of its own.

use std::borrow::Cow;
use std::ops::ControlFlow;

use matchfarm_core::referee::played::Reason;
use matchfarm_core::rules::game::Side;
use matchfarm_proto::Client;
use matchfarm_proto::v1::{Incident, ListGamesRequest, Standing, StoredGame};

use super::standings::Standings;
use crate::output::{self, Cell, Column, count};
use crate::real_names;

/// The most brains that a tournament's summary names.
const BRAINS_SUMMARISED: usize = 8;
/// The most games that the summary reads to find a cause for each brain.
const GAMES_SAMPLED: u64 = 500;

pub struct Forfeit<'a> {
    pub game: &'a StoredGame,
    pub incident: &'a Incident,
    pub reason: &'a str,
    pub brain: &'a str,
    /// Empty unless the game has two seats.
    pub opponent: &'a str,
}

impl Forfeit<'_> {
    /// Whether `brain` forfeited against `opponent`, where `None` matches any. The coordinator's
    /// filter is not enough, since it also gives the games that the brain won by forfeit.
    pub fn is_between(&self, brain: Option<&str>, opponent: Option<&str>) -> bool {
        brain.is_none_or(|name| name == self.brain)
            && opponent.is_none_or(|name| self.opponents().contains(&name))
    }

    /// The brains in the other seats.
    #[doc(hidden)]
    pub fn opponents(&self) -> Vec<&str> {
        let Some(own) = self.incident.seat else {
            return vec![self.opponent];
        };
        let others = (0..)
            .zip(&self.game.brains)
            .filter(|(seat, _)| *seat != own);
        others.map(|(_, name)| name.as_str()).collect()
    }

    /// Its seat, from 1.
    #[doc(hidden)]
    pub fn seat(&self) -> Option<u32> {
        let swapped = self.game.played.as_ref()?.swapped;
        let of_side = |side: Side| side.index() as u32 ^ u32::from(swapped);
        Some((self.incident.seat).or(self.incident.side().map(of_side))? + 1)
    }

    /// `a forfeited against b, c`.
    #[doc(hidden)]
    pub fn headline(&self) -> String {
        match self.opponents().join(", ").as_str() {
            "" => format!("{} forfeited", self.brain),
            opponents => format!("{} forfeited against {opponents}", self.brain),
        }
    }
}

pub const COLUMNS: [&str; 11] = [
    "game_id",
    "tournament_id",
    "tournament",
    "brain",
    "opponent",
    "side",
    "reason",
    "message",
    "worker",
    "dialogue",
    "stderr",
];

pub fn cells(forfeit: &Forfeit) -> [Cell; 11] {
    let Forfeit { game, incident, .. } = forfeit;
    [
        game.id.into(),
        game.tournament_id.into(),
        (&game.tournament_name).into(),
        forfeit.brain.into(),
        Some(forfeit.opponent).filter(|it| !it.is_empty()).into(),
        Some(&incident.side).filter(|it| !it.is_empty()).into(),
        forfeit.reason.into(),
        (&incident.message).into(),
        (&game.worker).into(),
        (&incident.dialogue).into(),
        (&incident.stderr).into(),
    ]
}

/// [`COLUMNS`], followed by the columns that were added later. The constant's length is public API.
#[doc(hidden)]
pub fn all_columns() -> Vec<Column> {
    let names = COLUMNS.into_iter().chain(["seat", "opponents"]);
    names.map(Column::from).collect()
}

#[doc(hidden)]
pub fn all_cells(forfeit: &Forfeit) -> impl Iterator<Item = Cell> + use<> {
    let opponents = Vec::from_iter(forfeit.opponents().into_iter().map(str::to_owned));
    let added = [forfeit.seat().into(), Cell::list(&opponents)];
    cells(forfeit).into_iter().chain(added)
}

impl Forfeit<'_> {
    /// The reason for people to read. Only an overrule gives a forfeit the reason `adjudication`.
    #[doc(hidden)]
    pub fn reason_text(&self) -> String {
        match (self.reason.parse(), &*self.incident.reason) {
            (Ok(Reason::Adjudication), "") => "overruled".to_owned(),
            (Ok(Reason::Adjudication), own) => format!("{own}, overruled"),
            _ => self.reason.to_owned(),
        }
    }

    pub fn sentence(&self) -> String {
        let (headline, reason) = (self.headline(), self.reason_text());
        let message = self.incident.message.trim_end();
        let stop = if message.ends_with(['.', '?', '!']) {
            ""
        } else {
            "."
        };
        format!("{headline} ({reason}): {message}{stop}")
    }
}

/// The forfeits in a game. Each seat may have one.
pub fn forfeits(game: &StoredGame) -> impl Iterator<Item = Forfeit<'_>> {
    game.played.iter().flat_map(move |played| {
        played.incidents.iter().map(move |incident| {
            let (brain, opponent) = match incident.side() {
                Some(Side::First) => (&game.first, &game.second),
                _ => (&game.second, &game.first),
            };
            let seated = incident.seat.and_then(|it| game.brains.get(it as usize));
            // Each seat of a referee game has its own reason, unless the game was overruled.
            let has_own = seated.is_some() && played.reason.parse() != Ok(Reason::Adjudication);
            Forfeit {
                game,
                incident,
                reason: if has_own {
                    &incident.reason
                } else {
                    &played.reason
                },
                brain: seated.unwrap_or(brain),
                opponent,
            }
        })
    })
}

/// Visits the forfeits among the games that `request` selects, in schedule order.
pub async fn for_each(
    client: &Client,
    mut request: ListGamesRequest,
    mut visit: impl FnMut(Forfeit) -> anyhow::Result<ControlFlow<()>>,
) -> anyhow::Result<()> {
    request.filter.get_or_insert_default().incidents = true;
    request.without_frames = true;
    let mut batches = client.results().list_games(request).await?.into_inner();
    while let Some(batch) = batches.message().await? {
        for forfeit in batch.games.iter().flat_map(forfeits) {
            if visit(forfeit)?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Says on standard error who forfeited, with one cause for each.
pub async fn summarise(client: &Client, standings: &Standings) {
    let losers = standings.rows.iter().filter(|row| row.forfeits > 0);
    let mut losers: Vec<(&Standing, Option<String>)> = losers.map(|row| (row, None)).collect();
    if losers.is_empty() {
        return;
    }
    losers.sort_by_key(|(row, _)| std::cmp::Reverse(row.forfeits));
    let unnamed = losers.len().saturating_sub(BRAINS_SUMMARISED);
    losers.truncate(BRAINS_SUMMARISED);

    let id = standings.progress.id;
    let request = ListGamesRequest {
        tournament: id.to_string(),
        limit: Some(GAMES_SAMPLED),
        ..ListGamesRequest::default()
    };
    // The counts are worth printing even if the causes cannot be read.
    let _ = for_each(client, request, |forfeit| {
        let loser = losers.iter_mut().find(|(it, _)| it.brain == forfeit.brain);
        if let Some((_, cause)) = loser {
            let message = forfeit.incident.message.lines().next().unwrap_or_default();
            cause.get_or_insert_with(|| format!(" ({}: {message})", forfeit.reason_text()));
        }
        Ok(ControlFlow::Continue(()))
    })
    .await;

    output::note("");
    for (row, cause) in losers {
        let (games, cause) = (count(row.forfeits, "game"), cause.unwrap_or_default());
        let brain = real_names::both(&row.brain, row.real_name.as_deref());
        output::note(format_args!("{brain} forfeited {games}{cause}"));
    }
    if unnamed > 0 {
        let others = count(unnamed as u64, "other brain");
        output::note(format_args!("So did {others}."));
    }
    output::note(format_args!(
        "`matchfarm incidents {id}` shows each forfeit with its dialogue, and with --once only \
         each brain's first.\n`matchfarm check --game {} BRAIN` says what to fix.",
        shell_word(&standings.progress.game)
    ));
}

/// A spec as it must be typed. A referee's options may hold any character.
fn shell_word(spec: &str) -> Cow<'_, str> {
    match spec.contains(|c: char| !c.is_alphanumeric() && !":=,._-/+".contains(c)) {
        true => shlex::try_quote(spec).unwrap_or(spec.into()),
        false => spec.into(),
    }
}
