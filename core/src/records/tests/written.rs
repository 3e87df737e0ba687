//! The exact text of each format.

use super::*;
use crate::referee::played::{Evaluation, Score};

#[test]
fn each_game_has_exactly_its_own_formats() {
    use Format::*;
    for entry in crate::rules::games::entries() {
        let expected: &[Format] = match entry.name {
            "gomoku" => &[Sgf, Psq, Jsonl],
            "chess" | "chess960" => &[Pgn, Jsonl],
            "go" | "reversi" => &[Sgf, Jsonl],
            "checkers" | "draughts" => &[Pdn, Jsonl],
            _ => &[Jsonl],
        };
        assert_eq!(Format::fitting(entry.name), expected, "{}", entry.name);
    }
}

#[test]
fn pgn_has_its_tags_in_order_and_comments_as_cutechess_writes_them() {
    let mut game = archived(
        "chess",
        "f2f3 e7e5 g2g4 d7d6",
        Some(Winner::Second),
        Reason::Time,
    );
    game.record.first = "Zoë \"Z\" \\".to_owned();
    let played = &mut game.record.played;
    played.opening_plies = 1;
    played.times = [0, 520_400, 12_000_000, 7000]
        .map(Duration::from_micros)
        .into();
    let scores = [None, Some(Score::Centi(31)), Some(Score::Mate(-2)), None];
    let evaluations = scores.map(|score| score.map(|score| Evaluation { score, depth: 14 }));
    played.evaluations = evaluations.into();
    let expected = r#"[Event "cup"]
[Site "?"]
[Date "2024.03.09"]
[Round "2.1.5.2"]
[White "Zoë \"Z\" \\"]
[Black "beta"]
[Result "0-1"]
[GameId "17"]
[PlyCount "4"]
[Reason "time"]
[Termination "time forfeit"]
[TimeControl "60+0.6"]

1. f3 {book} 1... e5 {+0.31/14 0.520s} 2. g4 {-M2/14 12.000s} 2... d6
{0.007s, Black wins on time} 0-1

"#;
    assert_eq!(Format::Pgn.write(&game).unwrap(), expected);
}

#[test]
fn each_format_spells_moves_and_results_in_its_own_way() {
    use Winner::{Draw, First, Second};
    let five = "a1 a2 b1 b2 c1 c2 d1 d2 e1";
    for (format, spec, moves, winner, reason, parts) in [
        (
            Format::Sgf,
            "go:size=9,komi=6.5",
            "a1 j9 e5 pass pass",
            Second,
            Reason::Rules,
            &[
                "GM[1]",
                "SZ[9]KM[6.5]",
                "RE[W+5.5]",
                ";B[ai]\n;W[ia]\n;B[ee]\n;W[]\n",
            ][..],
        ),
        (
            Format::Sgf,
            "gomoku:rule=renju",
            "a1 i15",
            First,
            Reason::Crash,
            &["GM[4]", "SZ[15]RU[4]", "RE[B+F]", ";B[aa]\n;W[io]\n"],
        ),
        (
            Format::Sgf,
            "reversi",
            "f5 d6",
            Draw,
            Reason::MoveLimit,
            &["GM[2]", "RE[0]", ";B[f5]\n;W[d6]\n"],
        ),
        (
            Format::Psq,
            "gomoku:size=20",
            five,
            First,
            Reason::Rules,
            &[
                "Piskvorky 20x20, 11:11, 0\n1,1,0\n1,2,0\n",
                "5,1,0\nalpha\nbeta\n-1\n$",
            ],
        ),
        (
            Format::Psq,
            "gomoku:rule=standard",
            "h8",
            First,
            Reason::Time,
            &["8,8,0\nalpha\nbeta\n-1\n1,standard,time\n$"],
        ),
        (
            Format::Pdn,
            "draughts",
            "32-28 19-23 28x19 14x23",
            First,
            Reason::Resignation,
            &[
                "[White \"alpha\"]",
                "\"2-0\"",
                "\"20\"",
                "\n1. 32-28 19-23 2. 28x19 14x23 {",
                "} *\n",
            ],
        ),
        (
            Format::Pdn,
            "checkers",
            "11-15",
            First,
            Reason::Resignation,
            &[
                "[White \"beta\"]\n[Black \"alpha\"]\n[Result \"1-0\"]",
                "\"21\"",
                "Black wins",
            ],
        ),
    ] {
        let text = format
            .write(&archived(spec, moves, Some(winner), reason))
            .unwrap()
            + "$";
        for part in parts {
            assert!(text.contains(part), "no {part:?} in\n{text}");
        }
    }
}

#[test]
fn a_json_line_has_the_promised_fields_first() {
    let mut game = archived("tictactoe", "b2", None, Reason::NoStart);
    game.record.played.times = vec![Duration::from_micros(612)];
    let expected = concat!(
        r#"{"id":17,"game":"tictactoe","stage":2,"first":"alpha","second":"beta","start":null,"#,
        r#""moves":["b2"],"times_ms":[0.612],"winner":null,"reason":"no-start","worker":"lab1","#,
        r#""tournament":"cup","round":"2.1.5.2","opening_plies":0,"evaluations":[],"#,
        r#""swapped":false,"finished_at":"2024-03-09T00:00:00Z","seats":["#,
        r#"{"brain":"alpha","score":0.0,"rank":1,"forfeit":"no-start"},"#,
        r#"{"brain":"beta","score":0.0,"rank":1,"forfeit":"no-start"}],"#,
        r#""ending":null,"searches":[],"scale_factor":null,"pondering":null,"usage":["#,
        r#"{"cpu_ms":null,"peak_memory_bytes":null},{"cpu_ms":null,"peak_memory_bytes":null}]}"#,
        "\n"
    );
    assert_eq!(Format::Jsonl.write(&game).unwrap(), expected);
}

#[test]
fn a_format_that_does_not_fit_names_those_that_do() {
    for (format, spec, expected) in [
        (
            Format::Pgn,
            "gomoku",
            "pgn cannot hold gomoku games; use sgf or psq or jsonl",
        ),
        (
            Format::Psq,
            "go:size=9",
            "psq cannot hold go:size=9 games; use sgf or jsonl",
        ),
        (
            Format::Sgf,
            "quixo",
            "sgf cannot hold quixo games; use jsonl",
        ),
    ] {
        assert_eq!(format.admit(spec).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_file_name_stays_in_its_folder_and_within_the_length_allowed() {
    let mut game = archived("chess", "", None, Reason::NoStart);
    game.record.first = "../Zoë\\: *".to_owned();
    assert_eq!(
        game.file_name(3, Format::Pgn),
        "000003-___Zoë____-vs-beta-id17.pgn"
    );
    (game.record.first, game.record.second) = ("𝕏".repeat(200), "𝕐".repeat(200));
    game.id = u64::MAX;
    assert!(game.file_name(u64::MAX, Format::Jsonl).len() <= 255);
}
