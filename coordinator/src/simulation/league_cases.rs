//! Leagues: among the mishaps of a whole farm, and in scripted cases.

use std::collections::BTreeMap;

use matchfarm_core::key::GameKey;
use matchfarm_core::random::SeededRng;
use matchfarm_core::referee::Conditions;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::{TournamentState, v1};

use super::farm::{Farm, builtin};
use super::scenario;
use super::world::World;
use crate::admission::admit;
use crate::dispatch::{Dispatcher, NewVersion};
use crate::store::{Store, TournamentId};

fn league(format: &str, seats: Option<usize>, size: usize) -> Tournament {
    let game = seats.map_or("tictactoe".to_owned(), scenario::referee_spec);
    let brains = (0..size).map(|it| builtin(&format!("brain{it}"))).collect();
    let tournament = Tournament {
        format: format.into(),
        rated: false,
        ..Tournament::new("open", Conditions::new(game), brains, 1)
    };
    admit(tournament).unwrap()
}

/// Starts a new version of `name`.
pub(super) fn enter(dispatcher: &mut Dispatcher, id: TournamentId, name: &str) {
    let new = NewVersion {
        brain: builtin(name),
        extras: Default::default(),
        origin: None,
        token: None,
    };
    dispatcher.enter(&id.to_string(), new, true, None).unwrap();
}

/// Checks that every version's row, and every two versions' sums, count exactly the stored games.
pub(super) fn check_counts(store: &Store, id: TournamentId) {
    let loaded = store.load(store.header(id).unwrap()).unwrap();
    let (competition, games) = (&loaded.competition, scenario::games(store, id));
    assert_eq!(loaded.header.games_played, games.len() as u64, "progress");
    assert_eq!(competition.games_played(), games.len() as u64, "sums");
    let mut stored = vec![[0; 3]; loaded.entrants.len()];
    let (mut met, mut rated) = (BTreeMap::new(), 0);
    for game in &games {
        let entrants = store.entrants_of_game(game.id).unwrap();
        let is_closed = competition
            .table(GameKey::from(game.key.unwrap()).of_match.table)
            .is_none();
        let seats = game
            .played
            .as_ref()
            .unwrap()
            .referee_game
            .iter()
            .flat_map(|it| &it.seats);
        let started = entrants.len() - seats.filter(|it| it.forfeit() == "no-start").count();
        rated += usize::from(is_closed) * started * started.saturating_sub(1) / 2;
        for (&own, (_, outcome)) in entrants.iter().zip(scenario::outcomes(game)) {
            stored[own as usize][outcome] += 1;
            for &other in entrants.iter().filter(|&&it| it != own) {
                *met.entry((own, other)).or_insert(0) += 1;
            }
        }
    }
    let mut counted = BTreeMap::new();
    for row in competition.version_rows().into_iter().map(|it| it.standing) {
        let results = [row.wins, row.draws, row.losses];
        assert_eq!(results, stored[row.entrant as usize], "standings");
        for it in store.results_of(&loaded, row.entrant).unwrap() {
            *counted.entry((row.entrant, it.opponent)).or_insert(0) +=
                it.wins + it.draws + it.losses;
        }
    }
    assert_eq!(counted, met, "cross table");
    let in_fit = store
        .league_pairs(id)
        .unwrap()
        .into_iter()
        .map(|it| it.sums[0] as usize);
    assert_eq!(in_fit.sum::<usize>(), rated, "Elo");
}

pub(super) fn is_idle(store: &Store, id: TournamentId) -> bool {
    let waiting = store.header(id).unwrap().waiting;
    waiting.is_some_and(|it| it.starts_with("idle"))
}

#[test]
fn a_league_counts_each_game_once_and_goes_idle_whatever_happens() {
    for seed in 0..24 {
        let mut rng = SeededRng::new(seed);
        let seats = [None, None, Some(1), Some(2), Some(3), Some(4)][seed as usize % 6];
        let format = if seats == Some(1) {
            "league"
        } else {
            "league:max=18"
        };
        let mut tournaments = vec![league(format, seats, rng.below(5))];
        tournaments.extend(scenario::tournaments(seed).into_iter().take(rng.below(2)));
        let run = std::panic::catch_unwind(|| World::of(seed, true, tournaments).run());
        assert!(run.is_ok(), "seed {seed} failed");
    }
}

fn start(farm: &mut Farm, format: &str, size: usize) -> TournamentId {
    let league = league(format, None, size);
    (farm
        .dispatcher
        .create("open", league, Default::default(), None))
    .unwrap()
}

fn games_of(farm: &Farm, id: TournamentId, version: u32) -> u64 {
    let loaded = farm.dispatcher.store().load(farm.header(id)).unwrap();
    let total = loaded.competition.total_of(version);
    total.wins + total.draws + total.losses
}

#[test]
fn a_new_version_gets_the_next_slot_and_its_predecessor_plays_no_more() {
    for steps in 100..104 {
        let mut farm = Farm::new();
        let id = start(&mut farm, "league:error=1", 30);
        (0..steps).for_each(|_| farm.step());
        let (before, of_old) = (farm.header(id).games_played, games_of(&farm, id, 29));
        enter(&mut farm.dispatcher, id, "brain29");
        while games_of(&farm, id, 30) == 0 {
            farm.step();
            let others = farm.header(id).games_played - before;
            assert!(others <= 5, "{others} games came first");
        }
        farm.pass(200);
        assert_eq!(games_of(&farm, id, 29), of_old);
        check_counts(farm.dispatcher.store(), id);
    }
}

#[test]
fn a_league_shares_the_slots_by_priority_and_saves_up_none_while_it_is_idle() {
    let mut farm = Farm::new();
    let id = start(&mut farm, "league:error=1", 1);
    let cup = farm.create(builtin("a"), 10_000, 3);
    farm.pass(60);
    assert!(is_idle(farm.dispatcher.store(), id));
    let before = farm.header(cup).games_played;
    enter(&mut farm.dispatcher, id, "second");
    farm.pass(60);
    let [league, cup] = [id, cup].map(|id| farm.header(id).games_played as f64);
    let share = league / (league + cup - before as f64);
    assert!((share - 0.25).abs() < 0.1, "{share}");
}

#[test]
fn corrections_reach_closed_matches_and_wake_the_league() {
    let mut farm = Farm::new();
    let id = start(&mut farm, "league:max=20", 3);
    farm.pass(30);
    enter(&mut farm.dispatcher, id, "brain0");
    farm.pass(30);
    let settle = |farm: &mut Farm, correction| {
        farm.correct(id, correction);
        check_counts(farm.dispatcher.store(), id);
        farm.pass(30);
        assert!(is_idle(farm.dispatcher.store(), id));
        check_counts(farm.dispatcher.store(), id);
        [0, 1, 2, 3].map(|version| games_of(farm, id, version))
    };
    let overruling = v1::Overruling {
        game_id: 1,
        winner: "draw".into(),
        ..v1::Overruling::default()
    };
    assert!(
        settle(&mut farm, Correction::Overrule(overruling))
            .iter()
            .all(|&it| it >= 20)
    );
    let [retired, .., current] = settle(&mut farm, Correction::VoidWorker("pc0".into()));
    assert!(retired == 0 && current >= 20);
    let [first, one, other, second] = settle(&mut farm, Correction::WithdrawBrain("brain0".into()));
    assert_eq!([first, one, other, second], [0, 20, 20, 0]);
}

#[test]
fn a_match_that_cannot_be_stored_fails_the_commit_and_pauses_nothing() {
    let mut farm = Farm::new();
    let id = start(&mut farm, "league", 1);
    farm.pass(5);
    farm.dispatcher.store().break_league_matches();
    enter(&mut farm.dispatcher, id, "second");
    assert!(farm.dispatcher.flush().is_err());
    farm.dispatcher.recover().unwrap();
    assert_eq!(farm.header(id).state, TournamentState::Running);
}

#[test]
fn the_ratings_follow_a_correction_on_the_fitting_thread() {
    let mut farm = Farm::new();
    let id = start(&mut farm, "league:max=20", 2);
    farm.pass(30);
    farm.dispatcher.pause("open").unwrap();
    farm.pass(1);
    let rated_games = |farm: &Farm| {
        let loaded = farm.dispatcher.store().load(farm.header(id)).unwrap();
        loaded.competition.versions()[0].rating.games
    };
    farm.correct(id, Correction::VoidWorker("pc0".into()));
    assert_eq!(rated_games(&farm), 20);
    farm.step();
    assert_eq!(rated_games(&farm), 0);
}
