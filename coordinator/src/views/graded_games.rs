//! A summary of each student's games for their feedback, from one pass over a tournament's games.

use std::collections::{BTreeMap, HashMap};

use matchfarm_core::records::play_on;
use matchfarm_core::referee::SeatOutcome;
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::games;
use matchfarm_proto::v1;

use crate::error::{Error, Result};
use crate::store::{GameFilter, LoadedTournament, Store};

const MOST_LOSSES: usize = 3;

#[derive(Default)]
struct Summary {
    games: v1::GradedGames,
    /// One loss to each set of opponents. The key begins with false if a baseline is among them.
    losses: BTreeMap<(bool, Vec<u32>), v1::SeatInGame>,
    /// In a game for one seat, where nobody loses.
    lowest: Option<(f64, v1::SeatInGame)>,
}

/// Each timed move or answer, after the place that made it.
fn timed_moves(
    store: &Store,
    game: &dyn Game,
    id: u64,
    played: &v1::PlayedGame,
) -> Result<Vec<(u32, u64)>> {
    if played.referee_game.is_some() {
        let answers = store.answers(id)?.into_iter();
        let given = answers.filter(|answer| answer.fault.is_none());
        return Ok(given.map(|it| (it.seat, it.took_us)).collect());
    }
    // The sides need not take turns, so only the rules can say whose a move is.
    let mut position = (game.start(played.start.as_deref())).map_err(Error::damaged)?;
    let mut moves = Vec::new();
    let timed = played.moves.split_ascii_whitespace().zip(&played.times_us);
    for (ply, (text, &time)) in (0..).zip(timed) {
        play_on(game, &mut position);
        if ply >= played.opening_plies {
            moves.push((position.to_move().index() as u32, time));
        }
        position.play_text(text).map_err(Error::damaged)?;
    }
    Ok(moves)
}

impl Summary {
    fn add_effort(&mut self, times: impl Iterator<Item = u64>, usage: Option<&v1::SeatUsage>) {
        let games = &mut self.games;
        games.games += 1;
        for time in times {
            games.moves += 1;
            games.thinking_us = games.thinking_us.saturating_add(time);
            games.longest_move_us = games.longest_move_us.max(time);
        }
        if let Some((usage, cpu_us)) = usage.and_then(|it| Some((it, it.cpu_us?))) {
            games.metered_games += 1;
            games.cpu_us = games.cpu_us.saturating_add(cpu_us);
            let peak = Some(usage.peak_memory_bytes).filter(|&bytes| bytes > 0);
            games.peak_memory = games.peak_memory.max(peak);
        }
    }

    fn add_result(&mut self, at: v1::SeatInGame, own: SeatOutcome, opponents: (bool, Vec<u32>)) {
        if let Some(reason) = own.forfeit.map(|reason| reason.to_string()) {
            let forfeits = &mut self.games.forfeits;
            match forfeits.iter_mut().find(|it| it.reason == reason) {
                Some(known) => known.count += 1,
                None => forfeits.push(v1::ForfeitCount {
                    reason,
                    count: 1,
                    example: Some(at),
                }),
            }
        } else if opponents.1.is_empty() {
            if self.lowest.is_none_or(|(score, _)| own.score < score) {
                self.lowest = Some((own.score, at));
            }
        } else if own.rank > 1 {
            self.losses.entry(opponents).or_insert(at);
            if self.losses.len() > MOST_LOSSES {
                self.losses.pop_last();
            }
        }
    }

    fn finish(mut self) -> v1::GradedGames {
        self.games.losses.extend(self.losses.into_values());
        self.games.losses.extend(self.lowest.map(|(_, at)| at));
        self.games
    }
}

/// By the number of each of `brains`.
pub(super) fn summaries(
    store: &Store,
    loaded: &LoadedTournament,
    brains: impl Iterator<Item = u32>,
    baselines: &[u32],
) -> Result<HashMap<u32, v1::GradedGames>> {
    let header = &loaded.header;
    let game = games::parse(&header.definition.conditions.game).map_err(Error::damaged)?;
    let mut summaries: HashMap<u32, Summary> = brains.map(|it| (it, Summary::default())).collect();
    let brain = match Vec::from_iter(summaries.keys())[..] {
        [] => return Ok(HashMap::new()),
        [&only] => Some(loaded.name(only).to_owned()),
        _ => None,
    };
    let filter = GameFilter {
        brain,
        ..GameFilter::default()
    };
    store.find_games(header, &filter, None, |stored| {
        let seated = store.seated_brains(stored.id)?;
        if !seated.iter().any(|brain| summaries.contains_key(brain)) {
            return Ok(true);
        }
        let outcome = store.outcome(header.id, stored.key.unwrap_or_default().into())?;
        let Some((played, outcome)) = stored.played.zip(outcome) else {
            return Ok(true);
        };
        let moves = timed_moves(store, &*game, stored.id, &played)?;
        for (seat, (brain, &own)) in seated.iter().zip(outcome.seats.iter()).enumerate() {
            let Some(summary) = summaries.get_mut(brain) else {
                continue;
            };
            let place = seat as u32 ^ u32::from(played.swapped);
            let times = moves.iter().filter(|it| it.0 == place).map(|it| it.1);
            summary.add_effort(times, played.usage.get(seat));
            let mut others = Vec::from_iter(seated.iter().copied().filter(|it| it != brain));
            others.sort_unstable();
            let has_baseline = others.iter().any(|it| baselines.contains(it));
            let game = stored.id;
            summary.add_result(v1::SeatInGame { game, place }, own, (!has_baseline, others));
        }
        Ok(true)
    })?;
    let finished = summaries.into_iter();
    Ok(finished.map(|(brain, it)| (brain, it.finish())).collect())
}
