//! Overruling: giving a stored game another result.

use matchfarm_core::input::suggest;
use matchfarm_core::key::GameKey;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::rules::game::Winner;
use matchfarm_proto::v1;

use crate::error::{Error, Result, ensure};
use crate::referee_games::{check_seats, outcome, settle_ranks};
use crate::store::Store;

/// A new result that has been checked against its game.
pub(super) struct CheckedOverruling {
    pub game: v1::StoredGame,
    winner: Option<Winner>,
    /// Empty for a board game.
    seats: Vec<v1::SeatResult>,
    pub warnings: Vec<String>,
}

fn listed(values: impl Iterator<Item = impl ToString>) -> String {
    Vec::from_iter(values.map(|value| value.to_string())).join(", ")
}

fn results_text(seats: &[v1::SeatResult]) -> String {
    let ranks = listed(seats.iter().map(|seat| seat.rank));
    let scores = listed(seats.iter().map(|seat| seat.score));
    format!("ranks {ranks} and scores {scores}")
}

/// A game and its result, for the audit trail.
pub(super) fn describe(game: &v1::StoredGame) -> String {
    let (id, played) = (game.id, game.played.clone().unwrap_or_default());
    let summary = match &played.referee_game {
        Some(record) => format!(
            "{}; {}",
            game.brains.join(", "),
            results_text(&record.seats)
        ),
        None => {
            let winner = played.winner.as_deref().unwrap_or("neither");
            format!("{} against {}; winner {winner}", game.first, game.second)
        }
    };
    format!("game {id} ({summary}, by {})", played.reason)
}

fn parse_winner(word: &str) -> Result<Winner> {
    word.parse().map_err(|_| {
        let hint = suggest::hint(word, &["first", "second", "draw"]);
        Error::Invalid(format!("{word:?} is no result; {hint}"))
    })
}

/// The seats of a referee's game, with the results that were asked for and no forfeits.
fn overruled(
    mut seats: Vec<v1::SeatResult>,
    asked: &v1::Overruling,
) -> Result<Vec<v1::SeatResult>> {
    let (id, count) = (asked.game_id, seats.len());
    let require_each = |what: &str, given: usize| {
        ensure(given == count, || {
            format!("game {id} has {count} seats, so it takes {count} {what}, not {given}")
        })
    };
    let ranks = match (&*asked.winner, &asked.ranks[..], &asked.scores[..]) {
        ("", ranks @ [_, ..], []) => {
            require_each("ranks", ranks.len())?;
            ensure(!ranks.contains(&0), || "ranks count from 1")?;
            ranks.to_vec()
        }
        ("", [], scores @ [_, ..]) => {
            require_each("scores", scores.len())?;
            (seats.iter_mut().zip(scores)).for_each(|(seat, &score)| seat.score = score);
            vec![0; count]
        }
        (winner, [], []) => match (parse_winner(winner)?, count) {
            (Winner::Draw, _) => vec![1; count],
            (Winner::First, 2) => vec![1, 2],
            (Winner::Second, 2) => vec![2, 1],
            _ => {
                return Err(Error::Invalid(format!(
                    "game {id} does not have two seats, so give a rank or a score for each of its \
                     {count}"
                )));
            }
        },
        _ => {
            return Err(Error::invalid(
                "give only one of a winner, ranks and scores",
            ));
        }
    };
    for (seat, rank) in seats.iter_mut().zip(ranks) {
        (seat.rank, seat.forfeit) = (rank, None);
    }
    let checked = settle_ranks(&mut seats).and_then(|()| check_seats(&seats));
    checked.map_err(|why| Error::Invalid(format!("in that result {why}")))?;
    Ok(seats)
}

impl CheckedOverruling {
    /// `ranks_by_score` says that mean scores order the tournament's standings.
    pub(super) fn new(
        game: v1::StoredGame,
        asked: &v1::Overruling,
        ranks_by_score: bool,
    ) -> Result<Self> {
        let (id, mut warnings) = (game.id, Vec::new());
        let record = game.played.as_ref().and_then(|it| it.referee_game.as_ref());
        let (winner, seats) = if let Some(record) = record {
            let seats = overruled(record.seats.clone(), asked)?;
            if ranks_by_score && asked.scores.is_empty() {
                warnings.push(format!(
                    "game {id} keeps its scores, and those order this tournament's standings; \
                     overrule it with scores to change them"
                ));
            }
            let outcome = outcome(&seats, Reason::Adjudication).map_err(Error::damaged)?;
            (outcome.winner(), seats)
        } else {
            ensure(asked.ranks.is_empty() && asked.scores.is_empty(), || {
                format!("game {id} is a board game, so its result is first, second or draw")
            })?;
            (Some(parse_winner(&asked.winner)?), Vec::new())
        };
        Ok(Self {
            game,
            winner,
            seats,
            warnings,
        })
    }

    /// Stores the result, and returns the text for the audit trail. The caller must then reload the
    /// tournament.
    pub(super) fn apply(self, store: &Store) -> Result<String> {
        let (game, key) = (&self.game, GameKey::from(self.game.key.unwrap_or_default()));
        store.overrule_seats(game.id, &self.seats)?;
        store.overrule(game.tournament_id, game.id, key.of_match, self.winner)?;
        let result = match self.winner.filter(|_| self.seats.is_empty()) {
            Some(winner) => format!("result {winner}"),
            None => results_text(&self.seats),
        };
        Ok(format!("{} now has the {result}", describe(game)))
    }
}
