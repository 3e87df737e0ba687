//! A class from a course site's download.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::sweep::{Public, assert_nameless};
use super::{STUDENTS, pseudonym, surname};
use crate::dashboard::Dashboard;
use crate::dashboard::live::event;
use crate::harness::{Lab, items};

const CUP: &str =
    "pseudonyms = true\n[[brain]]\ndirectory = 'class'\n[[brain]]\nbuiltin = 'random'\n";

fn submission(number: usize) -> String {
    let student = STUDENTS[number];
    let folder = format!("class/{student}_10{number}_assignsubmission_file");
    format!("{folder}/{}_bot", surname(student))
}

/// Writes `cup.toml` and its class. One student plays, and each of the others fails in a way of
/// their own, with their name in the cause.
fn write_class(lab: &Lab) {
    lab.write("cup.toml", CUP);
    lab.signed_brain(&submission(0), STUDENTS[0], "");
    lab.signed_brain(&submission(1), STUDENTS[1], "choice=Ottoline-Fizzwick");
    lab.signed_brain(&submission(2), STUDENTS[2], "echo \"$0: no\" >&2; exit 3");
    lab.write(
        submission(3) + ".c",
        "int main(void) { return Xylander; }\n",
    );
}

fn brains(document: &Value) -> Vec<&str> {
    let brains = items(&document["brains"]).iter();
    brains.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn nothing_public_has_a_real_name() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 2");
    let public = Public::new(&lab, &dashboard);
    write_class(&lab);
    let mut formats = BTreeSet::new();
    for (id, game) in (1..).zip(["chess", "gomoku:size=7", "draughts"]) {
        lab.ok(format!(
            "run cup.toml --game {game} --protocol native --games 1 --max-plies 8 --seed 1 --log-dialogue logs"
        ));
        let forfeits = lab.json(format!("incidents {id}"));
        let causes: String = items(&forfeits)
            .iter()
            .map(|it| it["message"].to_string())
            .collect();
        assert!(
            causes.contains("Fizzwick") && causes.contains("xylander"),
            "{causes}"
        );
        let game = &forfeits[0]["game_id"];
        lab.ok(format!(
            "overrule {game} draw --note 'Appeal of Ottoline FIZZWICK and zoltan'"
        ));
        formats.extend(public.sweep(id));
    }
    assert_eq!(formats.len(), 7, "{formats:?}");
    let audit = dashboard.stranger().get("/api/tournaments/1/audit").json();
    assert_eq!(audit[0]["note"], "Appeal of [name] [name] and [name]");
    assert_eq!(
        lab.json("audit 1")[0]["note"],
        "Appeal of Ottoline FIZZWICK and zoltan"
    );
}

#[test]
fn a_uci_engine_is_not_known_by_its_name_or_options() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    let engine = "#!/bin/sh\nwhile read -r line; do case $line in
        uci) printf 'id name Fizzwick 2\\nid author Ottoline\\noption name Owner type string default Ottoline\\nuciok\\n' ;;
        isready) echo readyok ;;
        go*) printf 'info depth 1 score cp 1 pv e2e4 Fizzwick\\nbestmove Fizzwick\\n' ;;
    esac; done";
    lab.script("fizzwick", engine);
    lab.ok(
        "run --game chess --pseudonyms --keep-pv --brain builtin=random \
            --brain command=./fizzwick option.Owner=Ottoline",
    );
    let brain = &lab.json("show")["brains"][1];
    assert_eq!(
        [&brain["real_name"], &brain["given_name"]],
        ["fizzwick", "Fizzwick 2"]
    );
    Public::new(&lab, &dashboard).sweep(1);
}

/// Each seat says something, and the referee shows it.
const CHAT: &str = r#"#!/bin/sh
while read -r word first rest; do
  case $word in
  referee) echo "seats 2 2 public" ;;
  game) said= turn=1; echo "send 1 speak"; echo "ask 1" ;;
  line) said=$rest ;;
  done)
    echo "show seat $first says $said"
    echo "picture <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 90 20'><text y='15'>$said</text></svg>"
    turn=$((turn + 1))
    if [ $turn -gt 4 ]; then echo "end 1 0"; else echo "send $((3 - first)) $said"; echo "ask $((3 - first))"; fi ;;
  esac
done
"#;

#[test]
fn what_brains_say_in_a_referee_game_is_masked() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    let public = Public::new(&lab, &dashboard);
    lab.script("chat.sh", CHAT);
    // Each brain waits in its second turn, so that the game is watched in play.
    let wait = format!(
        "[ $said ] && until [ -e '{}' ]; do sleep 0.02; done; said=1",
        lab.path("go").display()
    );
    for (number, student) in STUDENTS[..2].iter().enumerate() {
        lab.line_brain(
            &submission(number),
            &format!("{wait}; echo 'I am {student}'"),
        );
    }
    lab.ok("run --detach --pseudonyms --game referee:file=chat.sh --time 1h/move --log-dialogue logs class");
    let shown = event(&mut dashboard.stranger().stream("/live/1/events"), |text| {
        assert_nameless("the live boards", text);
        text.contains("[name]") || text.contains("%5Bname%5D")
    });
    assert_eq!(shown["over"], false);
    lab.write("go", "");
    lab.ok("watch 1");
    public.sweep(1);
    let game = lab.json("replay 1").to_string();
    assert!(game.contains("says I am [name] [name]"), "{game}");
    assert_eq!(lab.json("rerun 1")["differs_at"], Value::Null);
    let page = dashboard.signed_in("admin", "ta").get("/games/1").text;
    for student in &STUDENTS[..2] {
        assert!(page.contains(&format!("&lt; I am {student}")), "{page}");
        assert!(!page.contains(&format!("&gt; I am {student}")), "{page}");
    }
    assert!(page.contains("&gt; I am [name] [name]"), "{page}");
}

#[test]
fn an_admin_sees_and_types_both_names_and_a_stranger_neither() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 2");
    write_class(&lab);
    let standings = lab.json("run cup.toml --game tictactoe --games 1");
    let (real, hidden) = (STUDENTS[1], pseudonym(&standings, STUDENTS[1]));
    let both = format!("{hidden} ({real})");
    for command in ["standings", "tables", "games", "incidents", "ratings"] {
        lab.run(command).expect_stdout(&both);
        lab.run([command, "--json"]).expect_stdout(real);
    }
    for command in [
        "games",
        "games --all",
        "incidents",
        "ratings",
        "export --format jsonl",
    ] {
        let [by_real, by_hidden] =
            [real, &hidden].map(|name| lab.ok(format!("{command} --brain '{name}'")));
        assert!(by_real.lines().count() > 1, "{by_real}");
        assert_eq!(by_real, by_hidden);
    }

    let (admin, stranger) = (dashboard.signed_in("admin", "ta"), dashboard.stranger());
    let game = lab.json(format!("games --brain {hidden}"))[0]["id"].clone();
    let pages = "/tournaments/1 /tournaments/1/stages/1 /tournaments/1/incidents /tournaments/1/withdraw \
                 /games /ladder /api/tournaments/1 /api/tournaments/1/tables /api/games /api/ratings";
    for page in pages.split(' ').chain([&*format!("/games/{game}")]) {
        admin
            .get(page)
            .expect_status(200)
            .expect_text(real)
            .expect_text(&hidden);
    }
    for search in "/brains/ /api/brains/ /games?brain= /api/games?opponent= /api/ratings?brain= \
                   /api/tournaments/1/incidents?brain="
        .split(' ')
    {
        let path = |name: &str| format!("{search}{}", name.replace(' ', "%20"));
        admin
            .get(&path(real))
            .expect_status(200)
            .expect_text(&hidden);
        let [known, unknown] = [real, "Ottoline Nosuchly"].map(|name| {
            let reply = stranger.get(&path(name)).expect_status(404);
            reply
                .text
                .replace(surname(name).get(1..).unwrap(), "")
                .replace(['F', 'N'], "")
        });
        assert_eq!(known, unknown);
    }

    let student = dashboard.signed_in("entrant", real).get("/tournaments/1");
    let own = student.text.split_once("You play here as").unwrap().1;
    assert!(own.split_once("</p>").unwrap().0.contains(&hidden));
    assert_nameless("a student's page", &student.text.replace(real, ""));

    lab.ok("feedback --out feedback");
    let page = lab.read("feedback/Ottoline-Fizzwick-101.html");
    assert!(page.contains(&hidden), "{page}");
    assert_nameless(
        "feedback",
        &page.replace("Ottoline", "").replace("Fizzwick", ""),
    );

    lab.shell_brain("mended", "");
    lab.run("replace 1 'Ottoline Fizwick' ./mended")
        .expect_stderr(real);
    lab.run("withdraw 1 'Ottoline Fizwick'").expect_stderr(real);
    lab.ok(["replace", "1", real, "./mended"]);
    lab.ok(["withdraw", "1", STUDENTS[3]]);
    let after = lab.json("watch 1");
    let mut rows = items(&after["standings"]).iter();
    assert_eq!(
        rows.find(|row| row["brain"] == hidden).unwrap()["forfeits"],
        0
    );
    let audit = lab.ok("audit 1");
    assert!(audit.contains(&format!("{hidden} was replaced")), "{audit}");
    assert_nameless("the audit trail", &audit);
}

#[test]
fn pseudonyms_are_random_and_lasting_and_hide_the_order_of_the_class() {
    let given = |lab: &Lab| {
        for number in 10..40 {
            lab.shell_brain(&format!("class/student{number}"), "");
        }
        lab.shell_brain("reference", "");
        let run = "run --pseudonyms --game tictactoe --format swiss:rounds=1 --games 1 --seed 1";
        lab.ok(format!("{run} ./reference class"));
        let shown = lab.json("show");
        assert_eq!(brains(&shown)[0], "reference");
        assert!(brains(&shown)[1..].is_sorted_by(|a, b| a < b), "{shown}");
        let students = items(&shown["brains"])[1..].iter();
        Vec::from_iter(students.map(|it| (it["real_name"].to_string(), it["name"].to_string())))
    };
    let (lab, other) = (Lab::new(), Lab::new());
    let first = given(&lab);
    assert!(first.len() == 30 && !first.is_sorted());
    assert_eq!(given(&lab), first);
    assert_ne!(given(&other), first);
}

#[test]
fn a_brain_keeps_its_settings_and_origin_and_is_played_again() {
    let lab = Lab::new();
    write_class(&lab);
    let file = CUP.replace("'class'\n", "'class'\nwhite_pov = true\n");
    lab.write(
        "cup.toml",
        format!(
            "game = 'tictactoe'\nseed_ratings = {{ '{}' = 1900 }}\n{file}",
            STUDENTS[0]
        ),
    );
    lab.run("run cup.toml --dry-run")
        .expect_stderr("its draw will differ");
    let standings = lab.json("run cup.toml");
    let shown = lab.json("show");
    let mut all = items(&shown["brains"]).iter();
    let own = all
        .find(|it| it["name"] == pseudonym(&standings, STUDENTS[0]))
        .unwrap();
    assert_eq!(
        [&own["white_pov"], &own["seed_rating"]],
        [&json!(true), &json!(1900.0)]
    );
    assert!(own["path"].as_str().unwrap().contains(STUDENTS[0]), "{own}");
    assert_eq!(lab.json("rerun 1")["differs_at"], Value::Null);

    let moves = |lab: &Lab| {
        let games = lab.json("games");
        Vec::from_iter(
            items(&games)
                .iter()
                .map(|it| format!("{} {} {}", it["first"], it["second"], it["moves"])),
        )
    };
    let (played, file, elsewhere) = (moves(&lab), lab.ok("show --toml"), Lab::new());
    assert!(
        file.contains(&format!("[[brain]] # {}", STUDENTS[0])),
        "{file}"
    );
    for lab in [&lab, &elsewhere] {
        lab.write("again.toml", &file);
        lab.ok("run again.toml");
        assert_eq!(moves(lab), played);
        assert_nameless("the records", &lab.ok("export --format jsonl"));
    }
    let baselines = lab.run("run --pseudonyms --game tictactoe builtin:random builtin:greedy");
    baselines.expect_stderr("pseudonyms has no effect");
}
