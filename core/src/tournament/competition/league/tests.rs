//! Leagues between brains of known strength.

use super::*;
use crate::random::SeededRng;
use crate::referee::played::Reason;
use crate::referee::{Outcome, SeatOutcome};
use crate::tournament::competition::{Plan, Table};
use crate::tournament::ratings::ELO_PER_LOGIT;

struct Arena {
    league: Competition,
    elo: Vec<f64>,
    pairs: Vec<Pair>,
    rng: SeededRng,
}

impl Arena {
    fn new(format: &str, seats: usize, elo: &[f64], seed: u64) -> Self {
        let plan = Plan {
            format: format.into(),
            games: None,
            alternate: true,
            seed,
            ratings: vec![None; elo.len()],
        };
        Self {
            league: Competition::with_seats(plan, seats, true).unwrap(),
            elo: elo.to_vec(),
            pairs: Vec::new(),
            rng: SeededRng::new(seed),
        }
    }

    /// Gumbel noise gives the finishing orders of the Plackett-Luce model.
    fn outcome(&mut self, entrants: &[u32]) -> Outcome {
        let mut noise = || -(-self.rng.fraction().max(1e-12).ln()).ln();
        let score = |&it: &u32| self.elo[it as usize] / ELO_PER_LOGIT + noise();
        let scores = Vec::from_iter(entrants.iter().map(score));
        let rank = |own: f64| 1 + scores.iter().filter(|&&it| it > own).count() as u32;
        let seats = scores
            .iter()
            .map(|&it| SeatOutcome::new(it, rank(it), None));
        Outcome::new(seats.collect(), Reason::Rules)
    }

    fn play(&mut self, table: Table) {
        let key = table.key.match_key(0);
        self.league.add_match(table);
        for game in (0..self.league.games_due(key)).map(|index| key.game(index)) {
            let outcome = self.outcome(&self.league.seating(game).unwrap().entrants);
            self.league.record_outcome(game, &outcome);
        }
        let closed = self.league.close_matches().into_iter();
        self.pairs
            .extend(closed.flat_map(|it| it.pairs).map(|it| it.0));
    }

    fn play_until_idle(&mut self) {
        loop {
            Pair::merge(&mut self.pairs);
            let ratings = self.league.league_fit().run(&self.pairs);
            self.league.set_ratings(&ratings);
            let before = self.league.games_played();
            while let Some(table) = self.league.next_match(|_| true) {
                self.play(table);
            }
            if self.league.games_played() == before {
                return;
            }
        }
    }

    fn fitted(&self, version: usize) -> Fitted {
        self.league.versions()[version].rating.fitted.unwrap()
    }

    fn games(&self, version: u32) -> u64 {
        self.league.closed_tally(version).games()
    }
}

fn spread(count: usize, step: f64) -> Vec<f64> {
    Vec::from_iter((0..count).map(|it| (it as f64 - (count - 1) as f64 / 2.0) * step))
}

#[test]
fn the_intervals_reach_the_goal_and_hold_the_true_strength() {
    let cases = [
        (2, 2, false),
        (2, 12, false),
        (2, 12, true),
        (3, 8, false),
        (4, 12, true),
    ];
    for (seats, count, is_anchored) in cases {
        let (mut held, mut all, mut squares) = (0.0, 0.0, 0.0);
        for seed in 0..240 / count as u64 {
            let mut arena = Arena::new(
                "league:error=60,max=5000",
                seats,
                &spread(count, 60.0),
                seed,
            );
            let anchor = is_anchored.then_some(1000.0 + arena.elo[0]);
            arena.league.set_version_extras(
                0,
                &BrainExtras {
                    anchor,
                    ..BrainExtras::default()
                },
            );
            arena.play_until_idle();
            let idle = arena.league.why_league_is_idle(|_| true).unwrap();
            assert!(idle.ends_with("every rating is within ±60 Elo"), "{idle}");
            assert_eq!(arena.league.tables().count(), 0);
            for version in usize::from(is_anchored)..count {
                let Fitted { elo, error, .. } = arena.fitted(version);
                let miss = elo - arena.elo[version] - anchor.map_or(0.0, |_| 1000.0);
                held += f64::from(miss.abs() <= error);
                squares += (1.96 * miss / error).powi(2);
                all += 1.0;
            }
        }
        let (share, ratio) = (held / all, (squares / all).sqrt());
        let case = format!("{seats} seats, {count} brains, {is_anchored}: {share}, {ratio}");
        assert!(share > 0.88 && (0.7..1.25).contains(&ratio), "{case}");
    }
}

#[test]
fn a_new_version_wakes_an_idle_league_and_plays_in_every_match_while_it_is_new() {
    let mut arena = Arena::new("league:error=60", 2, &spread(10, 80.0), 1);
    arena.play_until_idle();
    let retired_games = arena.games(3);
    arena.elo.push(500.0);
    arena.league.add_version(Some(3));
    assert_eq!(arena.league.why_league_is_idle(|_| true), None);
    for _ in 0..8 {
        let table = arena.league.next_match(|_| true).unwrap();
        assert!(table.members().contains(&10));
        arena.play(table);
    }
    arena.play_until_idle();
    assert_eq!(arena.games(3), retired_games);
    let rows = arena.league.rows();
    assert_eq!((rows.len(), rows[0].standing.entrant), (10, 10));
    assert!(arena.fitted(10).elo - arena.fitted(3).elo > 450.0);
    let against = |other| {
        arena
            .pairs
            .iter()
            .find(|it| it.ends == [other, 10])
            .map_or(0, |it| it.sums[0])
    };
    assert!(against(9) + against(8) > 3 * (against(0) + against(1)));
}

#[test]
fn a_perfect_score_plays_only_up_to_the_cap() {
    let mut arena = Arena::new("league:error=60,max=300", 2, &[0.0, 0.0, 0.0, 9000.0], 1);
    arena.play_until_idle();
    let idle = arena.league.why_league_is_idle(|_| true).unwrap();
    assert!(idle.contains("max=300"), "{idle}");
    assert!((300..400).contains(&arena.games(3)), "{}", arena.games(3));
    assert!((600.0..2000.0).contains(&arena.fitted(3).elo));
}

#[test]
fn no_games_are_spent_on_a_scale_that_only_a_retired_anchor_could_tighten() {
    let mut arena = Arena::new("league:error=60,max=600", 2, &[-3000.0, 0.0, 0.0, 0.0], 1);
    let extras = BrainExtras {
        anchor: Some(0.0),
        ..BrainExtras::default()
    };
    arena.league.set_version_extras(0, &extras);
    arena.play_until_idle();
    arena.elo.push(0.0);
    arena.league.add_version(Some(0));
    arena.play_until_idle();
    assert!(arena.fitted(4).error > 60.0);
    assert!(arena.games(4) < 300, "{}", arena.games(4));
    let idle = arena.league.why_league_is_idle(|_| true).unwrap();
    assert!(idle.contains("no anchor plays"), "{idle}");
}

#[test]
fn every_version_plays_a_baseline_however_far_off_it_is() {
    let mut arena = Arena::new(
        "league:error=200",
        2,
        &[-3000.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        1,
    );
    let pass = Some(0.5);
    arena.league.set_version_extras(
        0,
        &BrainExtras {
            pass,
            ..BrainExtras::default()
        },
    );
    arena.play_until_idle();
    arena.elo.push(0.0);
    arena.league.add_version(Some(1));
    arena.play_until_idle();
    let met = arena.pairs.iter().find(|it| it.ends == [0, 6]).unwrap();
    assert_eq!(met.sums[0], 20);
}

#[test]
fn absent_versions_are_not_paired() {
    let mut arena = Arena::new("league", 3, &spread(4, 10.0), 1);
    for _ in 0..3 {
        let table = arena.league.next_match(|it| it != 2).unwrap();
        assert!(!table.members().contains(&2));
        arena.play(table);
    }
    assert_eq!(arena.league.next_match(|it| it < 2), None);
    let idle = arena.league.why_league_is_idle(|it| it < 2).unwrap();
    assert!(
        idle.ends_with("an absent entrant returns: a game needs 3 brains, and 2 can play"),
        "{idle}"
    );
}

#[test]
fn with_one_seat_every_version_plays_the_same_seeds_once() {
    let mut arena = Arena::new("league", 1, &[0.0, 5000.0], 1);
    let mut seeds = Vec::new();
    while let Some(table) = arena.league.next_match(|_| true) {
        let (mut league, game) = (arena.league.clone(), table.key.match_key(0).game(1));
        league.add_match(table.clone());
        seeds.push(league.seating(game).unwrap().opening);
        arena.play(table);
    }
    assert_eq!((seeds, arena.league.games_played()), (vec![1, 1], 4));
    assert_eq!(arena.league.rows()[0].standing.entrant, 1);
}

#[test]
fn a_stored_record_stays_readable() {
    let text = r#"{"tally":{"wins":1,"draws":2,"losses":3,"forfeits":1,"half_points":4,
        "has_started":true,"scores":0,"ranks":9,"stats":{"sums":{},"has_dropped":false}},"lost_at":[7]}"#;
    let record: Record = serde_json::from_str(text).unwrap();
    assert_eq!((record.tally.games(), record.lost_at), (6, vec![7]));
}
