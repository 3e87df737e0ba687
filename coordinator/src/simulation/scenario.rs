//! The tournaments of one seed, and what is compared when they have ended.

use matchfarm_core::brains::brain::{Brain, Program, Remote, Source};
use matchfarm_core::brains::referee_package::RefereePackage;
use matchfarm_core::random::SeededRng;
use matchfarm_core::referee::Conditions;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::v1;

use crate::admission::admit;
use crate::dispatch::Author;
use crate::store::{GameFilter, LoadedTournament, Store, TournamentId};
use crate::views;

/// The TCP brains that all tournaments share, with their capacities.
pub(crate) const LISTENERS: [(&str, u32); 2] = [("lab1:8001", 1), ("lab1:8002", 2)];

/// Its perturbations and steps keep their size, so the order of the pairs does not matter.
const TUNE: &str = "spsa:alpha=0,gamma=0";

/// The spec of a referee's game. Nothing ever runs its program.
pub(crate) fn referee_spec(seats: usize) -> String {
    let package = RefereePackage::new("cards".into(), Program::default());
    format!("referee:digest={},seats={seats}", package.learn().unwrap())
}

/// The formats that a game of this many seats is tried with.
fn formats(seats: usize) -> &'static [&'static str] {
    const SPRT: &str = "sprt:elo1=150,alpha=0.3,beta=0.3";
    match seats {
        1 => &["round-robin"],
        2 => &[
            "round-robin",
            "groups:size=3,advance=1",
            "swiss:rounds=2",
            "knockout",
            SPRT,
        ],
        _ => &["round-robin", "gauntlet", "swiss:rounds=2", SPRT],
    }
}

fn tournament(name: &str, rng: &mut SeededRng) -> Tournament {
    let referee_seats = (rng.below(3) == 0).then(|| 1 + rng.below(4));
    let game = referee_seats.map_or("tictactoe".to_owned(), referee_spec);
    let seats = referee_seats.unwrap_or(2);
    let format = *rng.pick(formats(seats)).unwrap();
    let (size, games) = match format.starts_with("sprt") {
        true => (if seats == 2 { 2 } else { seats + 1 }, 30),
        false => (4 + rng.below(2), 1 + rng.below(3) as u32),
    };
    let brain = |number: usize| {
        let source = match LISTENERS.get(number).filter(|_| rng.below(2) == 0) {
            Some(&(address, capacity)) => Source::Remote(Remote {
                address: address.into(),
                capacity,
                reconnect: true,
                machine: None,
                ask_name: true,
            }),
            None => Source::Builtin("random".into()),
        };
        Brain::new(format!("brain{number}"), source)
    };
    let brains = (0..size).map(brain).collect();
    let tournament = Tournament {
        format: format.into(),
        games: Some(games),
        // Each has its own ladder, since a shared one would depend on which tournament ends first.
        ladder: name.into(),
        ..Tournament::new(name, Conditions::new(game), brains, rng.below(1000) as u64)
    };
    admit(tournament).unwrap()
}

/// The simulated brains ignore their options, so the games do not depend on the order of results.
fn tune(seed: u64) -> Tournament {
    let copy = |name| Brain::new(name, Source::Builtin("random".into()));
    let brains = ["copy+", "copy-"].map(copy).into();
    Tournament {
        format: TUNE.into(),
        games: Some(20),
        rated: false,
        ..Tournament::new("tune", Conditions::new("tictactoe"), brains, seed)
    }
}

pub(crate) fn tournaments(seed: u64) -> Vec<Tournament> {
    let mut rng = SeededRng::new(seed);
    let count = 1 + rng.below(2);
    let names = ["cup", "league"][..count].iter();
    let mut tournaments = Vec::from_iter(names.map(|name| tournament(name, &mut rng)));
    tournaments.extend((rng.below(4) == 0).then(|| tune(seed)));
    tournaments
}

pub(crate) fn games(store: &Store, id: TournamentId) -> Vec<v1::StoredGame> {
    let (header, mut games) = (store.header(id).unwrap(), Vec::new());
    let keep = |game| {
        games.push(game);
        Ok(true)
    };
    store
        .find_games(&header, &GameFilter::default(), None, keep)
        .unwrap();
    games
}

/// A tournament's games, tables and ladder, without what may differ: ids, workers and times.
pub(crate) fn results(store: &Store, id: TournamentId) -> Vec<String> {
    let loaded = store.load(store.header(id).unwrap()).unwrap();
    let games = games(store, id);
    assert_eq!(games.len() as u64, loaded.header.games_played);
    assert_eq!(games.len() as u64, loaded.competition.games_played());
    let games = games.into_iter().map(|game| {
        let played = game.played.unwrap();
        let (moves, winner, seats) = (played.moves, played.winner, played.referee_game);
        let brains = (game.first, game.second, game.brains);
        format!("{:?} {brains:?} {moves} {winner:?} {seats:?}", game.key)
    });
    let tables = loaded
        .competition
        .tables()
        .map(|table| format!("{:?}", views::table(&loaded, table.key)));
    let ratings = store
        .ratings(&loaded.header.definition.ladder, None, None)
        .unwrap();
    // With one seat nobody has an opponent to be rated against.
    let is_rated = loaded.competition.seats() > 1 && loaded.header.definition.rated;
    assert_eq!(ratings.len(), loaded.entrants.len() * usize::from(is_rated));
    let ratings = ratings.iter().map(|entry| {
        format!(
            "{} {} {} {}",
            entry.brain, entry.rating, entry.deviation, entry.games
        )
    });
    games.chain(tables).chain(ratings).collect()
}

pub(crate) fn organiser() -> Author {
    Author::new("test".into(), None).unwrap()
}

/// Each brain of a game, with 0 for a win, 1 for a draw and 2 for a loss.
pub(super) fn outcomes(game: &v1::StoredGame) -> Vec<(&String, usize)> {
    let played = game.played.as_ref().unwrap();
    if let Some(record) = &played.referee_game {
        let is_shared = record.seats.iter().filter(|seat| seat.rank == 1).count() > 1;
        let all_lose = match &record.seats[..] {
            [alone] => alone.forfeit.is_some(),
            seats => seats.iter().all(|seat| seat.forfeit() == "no-start"),
        };
        let outcome = |seat: &v1::SeatResult| match all_lose || seat.rank > 1 {
            true => 2,
            false => is_shared.into(),
        };
        return (game.brains.iter().zip(record.seats.iter().map(outcome))).collect();
    }
    let outcome = |side| match played.winner.as_deref() {
        Some("draw") => 1,
        winner if winner == Some(side) => 0,
        _ => 2,
    };
    vec![
        (&game.first, outcome("first")),
        (&game.second, outcome("second")),
    ]
}

/// Checks that progress, standings, tables and Elo count exactly the stored games, even while
/// earlier games are missing.
pub(crate) fn check_counts(store: &Store, id: TournamentId) {
    let loaded = store.load(store.header(id).unwrap()).unwrap();
    let (competition, games) = (&loaded.competition, games(store, id));
    let count = games.len() as u64;
    assert_eq!(loaded.header.games_played, count, "progress");

    let mut stored = vec![[0; 3]; loaded.entrants.len()];
    let mut rated = 0;
    for game in &games {
        let played = game.played.as_ref().unwrap();
        rated += u64::from(played.reason != "no-start");
        for (name, outcome) in outcomes(game) {
            let brain =
                LoadedTournament::find_brain(&loaded.header, &loaded.entrants, name).unwrap();
            stored[brain as usize][outcome] += 1;
        }
    }
    for row in competition.standings() {
        let counted = [row.wins, row.draws, row.losses];
        assert_eq!(counted, stored[row.entrant as usize], "standings");
    }
    let views = competition
        .tables()
        .map(|table| competition.table_window(table.key, 0..u32::MAX));
    let cells = views.flat_map(|view| view.unwrap().meetings);
    let in_tables = cells.map(|cell| cell.wins + cell.draws + cell.losses + cell.unstarted);
    let seats = competition.seats() as u64;
    let meetings = count * seats * (seats - 1) / 2;
    assert_eq!(in_tables.sum::<u64>(), meetings, "tables");
    if seats != 2 {
        return;
    }
    let in_elo = competition
        .encounters()
        .into_iter()
        .map(|it| it.samples.games());
    assert_eq!(in_elo.sum::<u64>(), rated, "Elo");
}
