//! Searches, endings and the exports of positions.

use super::*;
use crate::random::SeededRng;
use crate::referee::details::{GameDetails, PonderCount, Search, Usage};
use crate::referee::played::{Evaluation, Score};

const FOOLS_MATE: &str = "f2f3 e7e5 g2g4 d8h4";
const TWICE: &str = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";

fn mated() -> Archived {
    archived("chess", FOOLS_MATE, Some(Winner::Second), Reason::Rules)
}

fn details_in(name: &str, text: &str) -> GameDetails {
    let mut games = Reader::new(name, text.as_bytes()).unwrap().any_games(None);
    match games.next().unwrap().unwrap().0 {
        AnyImported::Board(_, details) => details,
        other => panic!("{other:?}"),
    }
}

#[test]
fn details_are_read_back() {
    let mut details = GameDetails {
        searches: vec![Search::default(); 4],
        scale_factor: Some(1.25),
        ..GameDetails::default()
    };
    details.searches[1] = Search {
        pv: "e7e5 g1h3 g8h6 h3g1 h6g8 b1c3 b8c6 a2a3 a7a6 b2b3 b7b6 h2h3 h7h6 d2d3".to_owned(),
        ..Search::from_figures([u64::MAX, 2, 3, 4, 5])
    };
    details.searches[3].nodes = 7;
    let pgn = Format::Pgn
        .write_in_full(&mated(), &details, None, false)
        .unwrap();
    for part in [
        "[Ending \"checkmate\"]",
        "[ScaleFactor \"1.25\"]",
        "{n=7} 0-1",
        "nps=2, sd=3,",
    ] {
        assert!(pgn.contains(part), "{part} in {pgn}");
    }
    assert!(pgn.lines().all(|line| line.len() < 80), "{pgn}");
    assert_eq!(details_in("a.pgn", &pgn), details);
    details.pondering[1] = PonderCount {
        guesses: 2,
        hits: 1,
    };
    let json = Format::Jsonl
        .write_in_full(&mated(), &details, None, false)
        .unwrap();
    assert_eq!(details_in("a.jsonl", &json), details);

    let usage = Usage {
        cpu: std::time::Duration::from_millis(1500),
        peak_memory: 4096,
    };
    details.usage = vec![Some(usage), None];
    for swapped in [false, true] {
        let mut game = mated();
        game.record.played.swapped = swapped;
        let json = Format::Jsonl.write_in_full(&game, &details, None, false);
        let read = details_in("a.jsonl", &json.unwrap());
        assert_eq!(read.usage[usize::from(swapped)], Some(usage));
    }
}

#[test]
fn an_imported_pv_keeps_its_legal_moves() {
    let pgn = "1. e4 {+0.31/19 0.630s, tl=9.1s, n=51234, sd=27, pv=\"e4 e7e5 Ke3 a6\"} 1-0";
    let expected = Search {
        pv: "e2e4 e7e5".to_owned(),
        ..Search::from_figures([51234, 0, 27, 0, 0])
    };
    assert_eq!(details_in("a.pgn", pgn).searches, [expected]);
}

#[test]
fn the_ending_names_the_rule() {
    for (spec, start, moves, ending) in [
        ("chess", "", FOOLS_MATE, "checkmate"),
        ("chess", "", TWICE, "repetition"),
        (
            "chess",
            "k7/8/8/1Q6/8/8/8/K7 w - - 0 1",
            "b5b6",
            "stalemate",
        ),
        (
            "chess",
            "k7/8/8/8/8/8/8/KR6 w - - 99 90",
            "b1c1",
            "fifty-moves",
        ),
        (
            "chess",
            "k7/8/8/8/8/8/8/Kr6 w - - 0 90",
            "a1b1",
            "insufficient-material",
        ),
        ("tictactoe", "", "a1 b1 a2 b2 a3", "line"),
        ("tictactoe", "", "a1 b2 c3 b1 b3 a3 c1 c2 a2", "board-full"),
        ("connect-four", "", "a b a b a b a", "line"),
        ("go:size=5", "", "a1 pass pass", "count"),
        ("draughts", "W:W32:B28", "32x23", "no-moves"),
        (
            "draughts",
            "W:WK50:BK1",
            "50-45 1-6 45-50 6-1 50-45 1-6 45-50 6-1",
            "repetition",
        ),
    ] {
        let mut game = archived(spec, moves, Some(Winner::Draw), Reason::Rules);
        game.record.played.start = Some(start.to_owned()).filter(|it| !it.is_empty());
        assert_eq!(game.to_json()["ending"], ending, "{spec} {moves}");
        game.record.played.verdict.reason = Reason::Adjudication;
        assert_eq!(game.record.ending(), None);
    }
}

#[test]
fn every_board_game_has_an_ending() {
    let mut rng = SeededRng::new(1);
    for game in games::names_where(|_| true).filter_map(|name| games::parse(name).ok()) {
        let Ok(mut position) = game.start(None) else {
            continue;
        };
        while position.winner().is_none() {
            let mut moves = Vec::new();
            position.push_sensible_moves(&mut moves);
            rng.shuffle(&mut moves);
            position.play(moves[0]);
        }
        assert!(position.ending().is_some(), "{}", game.spec());
    }
}

#[test]
fn samples_are_from_the_movers_side() {
    let mut game = mated();
    let score = |score| Some(Evaluation { score, depth: 1 });
    game.record.played.opening_plies = 2;
    game.record.played.evaluations =
        vec![None, None, score(Score::Centi(-50)), score(Score::Mate(1))];
    assert_eq!(
        PositionFormat::Samples.write(&game).unwrap().unwrap(),
        "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2,-50,g2g4,0\n\
         rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2,M1,d8h4,1\n"
    );
    game.record.played.verdict.reason = Reason::Time;
    assert_eq!(PositionFormat::Samples.write(&game), Ok(None));

    let drawn = |spec, moves| {
        let game = archived(spec, moves, Some(Winner::Draw), Reason::MoveLimit);
        PositionFormat::Samples.write(&game).unwrap().unwrap()
    };
    assert_eq!(
        drawn("gomoku", "h8 h9 a1"),
        ",,h8,0.5\nh8,,h9,0.5\nh8 h9,,a1,0.5\n"
    );
    assert!(drawn("draughts", "32-28").starts_with("\"W:W31,32,"));
}

#[test]
fn epd_has_the_last_position() {
    assert_eq!(
        PositionFormat::Epd.write(&mated()).unwrap().unwrap(),
        "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - hmvc 1; fmvn 3;\n"
    );
    for (spec, fits) in [("checkers", true), ("reversi", true), ("gomoku", false)] {
        let admitted = PositionFormat::Epd.admit(&*games::parse(spec).unwrap());
        assert_eq!(admitted.is_ok(), fits, "{spec}");
    }
}
