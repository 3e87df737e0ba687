//! A tournament's own keys, in files and as flags.

use std::time::Duration;

use matchfarm_core::brains::brain::LineEnding;
use matchfarm_core::referee::{Conditions, DrawRule, ResignRule};
use matchfarm_core::tournament::Openings;
use matchfarm_property::{check_both_outcomes, damaged};

use super::*;
use crate::tournament_file::keys::KEYS;

const EVERY_KEY: &str = r#"name = "Café cup"
game = "chess"
format = "gauntlet"
games = 0x10
alternate = false
time = "60+0.6"
margin = "0.5s"
startup = "3s"
memory = "1GiB"
rated = false
ladder = "club"
seed = 1_000
seed_ratings = { sh = 1620.5 }
priority = 3
level = -1
scale_nps = "none"
repeat = 4
own_openings = true
pseudonyms = true
dial_in = true
dial_in_wait = "1m"
wait = "1ms"
syzygy_rule = "none"
openings = "random:plies=6"
max_plies = 400
pace = 0
freeze = true
ponder = false
keep_pv = true
open = false
deadline = "none"
hold_cores = true
lasting_folder = "none"
resign = { moves = 3, score = 600, two_sided = true }
draw = { after = 34, moves = 8, score = 20 }
syzygy = "none"
requirements = "none"
protocol = "uci"
options = { Zeta = 1, Alpha = "a, b" }
threads = 2
restart = true
line_ending = "crlf"

[[brain]]
command = "sh"
[[brain]]
builtin = "random"
"#;

const EVERY_FLAG: &str = "--name 'Café cup' --game Chess --format gauntlet --games 16 \
    --alternate=false --time 60+0.6 --margin '500 ms' --startup 3s --memory 1024M --rated=false \
    --ladder club --seed 1000 --priority 3 --openings random:plies=6 --max-plies 400 --pace 0ms \
    --freeze --resign moves=3,score=600,two-sided=true --draw '{ after = 34, moves = 8, score = 20 }' \
    --seed-ratings sh=1620.5 --syzygy none --protocol UCI --option Zeta=1 --option 'Alpha=a, b' --threads 2 --restart=true \
    --level -1 --scale-nps none --repeat 4 --own-openings --wait 1ms --syzygy-rule none --requirements none \
    --ponder=false --keep-pv --hold-cores --lasting-folder none --open=false --deadline none --line_ending crlf sh builtin:random";

#[test]
fn every_key_is_read_and_its_flag_means_the_same() {
    let dir = TestDir::new();
    let tournament = dir.write("cup.toml", EVERY_KEY).load("cup.toml");
    // Only a referee game takes `rank_by`, only a tune the next two, and `python` needs packages.
    let is_left_out = |name| ["rank_by", "parameters", "pairs", "python"].contains(&name);
    for key in KEYS.iter().filter(|key| !is_left_out(key.name)) {
        assert!(
            EVERY_KEY.contains(&format!("{} = ", key.name)),
            "{}",
            key.name
        );
    }
    let engine = Brain {
        protocol: "uci".parse().unwrap(),
        options: vec![("Zeta".into(), "1".into()), ("Alpha".into(), "a, b".into())],
        threads: 2,
        restart: true,
        line_ending: Some(LineEnding::Crlf),
        ..Brain::new(
            "sh",
            Source::Program(Program {
                command: vec!["sh".into()],
                ..Program::default()
            }),
        )
    };
    let expected = Tournament {
        entrants: None,
        name: "Café cup".into(),
        format: "gauntlet".into(),
        games: Some(16),
        alternate: false,
        rated: false,
        ladder: "club".into(),
        seed: 1000,
        priority: 3,
        openings: Openings::Random { plies: 6 },
        conditions: Conditions {
            time: "60+0.6".parse().unwrap(),
            margin: Duration::from_millis(500),
            startup: Duration::from_secs(3),
            memory: Some(1 << 30),
            max_plies: Some(400),
            freeze: true,
            resign: Some(ResignRule {
                moves: 3,
                score: 600,
                two_sided: true,
            }),
            draw: Some(DrawRule {
                after: 34,
                moves: 8,
                score: 20,
            }),
            ..Conditions::new("chess")
        },
        brains: vec![
            engine,
            Brain {
                threads: 2,
                ..Brain::new("random", Source::Builtin("random".into()))
            },
        ],
    };
    assert_eq!(tournament, expected);
    assert_eq!(dir.load(EVERY_FLAG), expected);
}

#[test]
fn what_is_left_out_has_its_default() {
    let dir = TestDir::new();
    dir.write(
        "in/autumn.toml",
        format!("game = \"Gomoku: size=15\"\n{PAIR}"),
    );
    let loaded = dir.load("in/autumn.toml");
    let conditions = Conditions::new("gomoku");
    assert_eq!(
        loaded,
        Tournament::new("autumn", conditions, loaded.brains.clone(), loaded.seed)
    );
    assert!(loaded.seed < 1 << 53);
    assert_ne!(loaded.seed, dir.load("in/autumn.toml").seed);
    assert!(!dir.load("in/autumn.toml --format sprt").rated);
    assert!(dir.load("in/autumn.toml --format sprt --rated").rated);
    assert!(dir.load("in/autumn.toml --openings swap2").conditions.swap2);
    assert_eq!(
        dir.load("--game reversi builtin:random builtin:greedy")
            .name,
        "reversi"
    );
}

#[test]
fn flags_override_the_file_and_typed_brains_are_added() {
    let dir = TestDir::new();
    let tournament = dir.write("cup.toml", EVERY_KEY).load(
        "--game chess960 cup.toml --games 2 --games 4 --resign none --openings none \
         --option zeta=2 builtin:greedy",
    );
    assert_eq!(tournament.conditions.game, "chess960");
    assert_eq!(tournament.games, Some(4));
    assert_eq!(
        (tournament.conditions.resign, tournament.openings),
        (None, Openings::None)
    );
    let options = [("zeta".into(), "2".into()), ("Alpha".into(), "a, b".into())];
    assert_eq!(tournament.brains[0].options, options);
    assert_eq!(tournament.brains[2].name, "greedy");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let dir = TestDir::new();
    let clean = dir.write("cup.toml", EVERY_KEY).load("cup.toml");
    let windows = EVERY_KEY.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{windows}");
    let saved: [Vec<u8>; 7] = [
        windows.clone().into(),
        utf16.clone().into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.chars().map(|c| c as u8).collect(),
        EVERY_KEY.replace('\n', "\r").into(),
        format!("\n\n{}", EVERY_KEY.replace('\n', " \t\n\n").trim_end()).into(),
    ];
    for bytes in saved {
        assert_eq!(
            dir.write("cup.toml.txt", &bytes).load("cup.toml.txt"),
            clean
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_typed() {
    let dir = TestDir::new();
    dir.program("new/bot", SCRIPT)
        .program("in/the class/a", SCRIPT)
        .write("books/new.txt", "e2e4\n");
    let clean = r#"name = "Café 1"
game = "chess"
seed = 7
rated = false
freeze = true
openings = "books/new.txt"
protocol = "uci"
brain = [{ name = "1", command = "./new/bot -x" }, { directory = "in/the class" }]
"#;
    let typed = r#"name = “Cafe\u0301 1”
game = ‘Chess’
seed = "7"
rated = False
freeze = "YES"
openings = "books\new.txt"
protocol = "UCI”
brain = [{ name = 1, command = ".\new\bot -x" }, { directory = "in\the class\" }]"#;
    let clean = dir.write("cup.toml", clean).load("cup.toml");
    for typed in [typed, &typed.replace(" = ", "\u{a0}=\u{a0}")] {
        assert_eq!(dir.write("cup.toml", typed).load("cup.toml"), clean);
    }
}

#[test]
fn a_mistake_in_the_file_is_reported_with_its_line_and_cause() {
    let dir = TestDir::new();
    for (line, expected) in [
        (
            "tiem = \"1s/move\"",
            "unknown key \"tiem\"; did you mean \"time\"?",
        ),
        ("max-plies = 9", "did you mean \"max_plies\"?"),
        ("slots = 4", "give it to `run` as --slots"),
        ("[[brains]]", "did you mean \"brain\"?"),
        ("[tournament]", "settings go at the top"),
        ("command = \"./bot\"", "belongs under a [[brain]]"),
        ("games = \"two\"", "games takes a whole number from 1 to"),
        ("games = 0", "not 0"),
        ("games = 2.5", "not 2.5"),
        ("seed = -1", "seed takes a whole number"),
        ("rated = \"never\"", "rated takes true or false"),
        ("rated = no", "`rated = no`: text needs quotes"),
        ("name = tuesday", "text needs quotes"),
        ("name = \"cup", "invalid basic string"),
        ("time = 10", "ambiguous"),
        ("time = 10s/move", "`time = 10s/move`: text needs quotes"),
        ("time = “10s/move", "`time = “10s/move`: text needs quotes"),
        ("margin = 50", "margin \"50\" has no unit"),
        ("startup = \"0s\"", "at least 1ms"),
        ("memory = \"lots\"", "is not a size"),
        ("format = \"round-robbin\"", "did you mean \"round-robin\"?"),
        ("protocol = \"gomcup\"", "did you mean \"gomocup\"?"),
        ("name = \"\"", "1 to 200 characters"),
        ("name = \"a\\u001b[2J\"", "control character"),
        ("game = \"chess\"", "duplicate key"),
        (
            "resign = { move = 3, score = 1 }",
            "did you mean \"moves\"?",
        ),
        ("resign = { moves = 3 }", "needs moves and score"),
        ("draw = true", "takes a table"),
        ("options = \"Hash=64\"", "takes a table"),
        ("openings = \"swap\"", "did you mean \"swap2\"?"),
        ("openings = \"random:ply=2\"", "did you mean \"plies\"?"),
        ("openings = \"lost.epd\"", "lost.epd does not exist"),
        (
            "openings = \"books\\my.epd\"",
            "books/my.epd does not exist",
        ),
        ("openings = \"C:\\Users\\my.epd\"", "is on a Windows drive"),
        ("syzygy = \".\"", "are for chess"),
        ("; a comment", "`; a comment`: key with no value"),
    ] {
        dir.write("cup.toml", format!("game = \"gomoku\"\n\n{line}\n{PAIR}"));
        dir.refuses("cup.toml", "cup.toml, line 3: ");
        dir.refuses("cup.toml", expected);
    }
}

#[test]
fn a_mistake_in_the_flags_or_the_whole_file_is_reported() {
    let dir = TestDir::new();
    dir.write("cup.toml", format!("game = \"chess\"\n{PAIR}"))
        .write("late.toml", format!("game = \"chess\"\n{PAIR}games = 4"))
        .write("single.toml", "[brain]\nbuiltin = \"random\"\n[brain]\n")
        .write("empty.toml", "");
    for (line, expected) in [
        (
            "cpu.toml",
            "cpu.toml does not exist; did you mean \"cup.toml\"?",
        ),
        ("cup.toml late.toml", "both tournament files"),
        (
            "late.toml",
            "line 6: the key \"games\" is the whole tournament's",
        ),
        (
            "single.toml",
            "line 3: cannot read `[brain]`: start each brain with [[brain]]",
        ),
        ("empty.toml", "no game is named"),
        ("builtin:random builtin:greedy", "--game"),
        (
            "--game chess builtin:random",
            "at least two brains, and this has 1",
        ),
        (
            "cup.toml --game ches",
            "--game: unknown game \"ches\"; did you mean \"chess\"?",
        ),
        ("cup.toml --games -1", "--games: games takes a whole number"),
        ("cup.toml --rated false", "write --rated=false"),
        ("cup.toml --rated=maybe", "true or false"),
        ("cup.toml --option Hash", "key=value"),
        ("cup.toml --resign moves=3,two_sided", "not \"two_sided\""),
        ("cup.toml --option A=1,B=2", "an --option of its own"),
        ("cup.toml --option A=1 B=2", "needs an --option before it"),
        (
            "cup.toml --openings random:ply=2",
            "did you mean \"plies\"?",
        ),
        ("cup.toml --option option.Hash=1", "write Hash, without"),
        ("cup.toml bultin:random", "did you mean \"builtin:random\"?"),
        ("cup.toml python3 bot.py", "as in \"python3 bot.py\""),
        ("cup.toml --openings swap2", "for gomoku"),
        ("cup.toml --syzygy nowhere", "nowhere does not exist"),
        ("cup.toml --format sprt builtin:random", "--format: "),
    ] {
        dir.refuses(line, expected);
    }
}

#[test]
fn a_book_is_relative_to_the_file_or_for_a_flag_to_the_current_folder() {
    let dir = TestDir::new();
    dir.write(
        "in/cup.toml",
        format!("game = \"chess\"\nopenings = \"book.txt\"\n{PAIR}"),
    )
    .write("in/book.txt", "e2e4 e7e5\n")
    .write("book.txt", "d2d4 d7d5\nc2c4 e7e5\n")
    .write("bad.txt", "d2d4\ne2e5\n");
    let book = |line| {
        let packed = dir.try_load(line, HERE).unwrap();
        let Openings::Book { digest } = &packed.tournament.openings else {
            panic!("{line} gave no book");
        };
        String::from_utf8(content(&packed, digest)).unwrap()
    };
    assert_eq!(book("in/cup.toml"), "\te2e4 e7e5\n");
    assert_eq!(
        book("in/cup.toml --openings file=book.txt,plies=1"),
        "\td2d4\n\tc2c4\n"
    );
    dir.refuses("in/cup.toml --openings bad.txt", "line 2");
    dir.refuses(
        "in/cup.toml --openings file=book.txt,order=rnadom",
        "\"random\"",
    );
}

#[test]
fn a_damaged_file_is_loaded_or_refused() {
    let dir = TestDir::new();
    let file =
        format!("{EVERY_KEY}[[brain]]\naddress = \"[::1]:8001-8003\"\nrequires = [\"gpu\"]\n");
    check_both_outcomes(1500, damaged(file.as_bytes(), &[]), |bytes| {
        dir.write("cup.toml", bytes);
        dir.try_load("cup.toml", RunsOn::Farm).is_ok()
    });
    dir.write("cup.toml", format!("brain = {}", "[".repeat(100_000)));
    dir.refuses("cup.toml", "line 1");
}
