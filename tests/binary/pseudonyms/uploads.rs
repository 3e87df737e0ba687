//! Entrants who upload under their real names.

use serde_json::Value;

use super::sweep::{Public, assert_nameless};
use super::{STUDENTS, pseudonym, surname};
use crate::dashboard::{Browser, Dashboard};
use crate::harness::{Lab, items, wait_until};

/// Uploads a brain that plays until the file `cheat` exists, and waits for its check.
fn upload(lab: &Lab, browser: &Browser, student: &str, address: &str) {
    let file = format!("{}_bot", surname(student));
    let cheat = format!(
        "[ -e '{}' ] && choice='{file}'",
        lab.path("cheat").display()
    );
    lab.signed_brain(&file, student, &cheat);
    let source = lab.read(&file);
    let files = [("files", &*file, source.as_bytes())];
    let reply = browser
        .upload(address, &[("game", "tictactoe")], &files)
        .expect_status(303);
    let page = reply.header("location").unwrap().split('#').next().unwrap();
    wait_until("the upload passes", || {
        browser.get(page).text.contains(">passed<")
    });
}

#[test]
fn entrants_play_under_pseudonyms_and_still_read_their_own_logs() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 2");
    let public = Public::new(&lab, &dashboard);
    let students = STUDENTS.map(|student| dashboard.signed_in("entrant", student));
    for (student, browser) in STUDENTS.iter().zip(&students).take(3) {
        upload(&lab, browser, student, "/entry");
    }
    upload(&lab, &public.rival(), "Rival", "/entry");
    lab.write("cheat", "");
    lab.write(
        "cup.toml",
        "game = 'tictactoe'\npseudonyms = true\n[[brain]]\nentrants = true",
    );
    let standings = lab.json("run cup.toml --log-dialogue logs");
    lab.ok("void 1 --game 1 --note 'Zoltán Xylander, who did not upload, asked'");
    lab.ok("watch 1");
    public.sweep(1);
    for (student, browser) in STUDENTS.iter().zip(&students).take(3) {
        let own = pseudonym(&standings, student);
        let game = &lab.json(["incidents", "--brain", student])[0]["game_id"];
        let page = browser.get(&format!("/entry/games/{game}"));
        page.expect_text(&format!("{student} thinks"));
        browser.get("/tournaments/1").expect_text(&format!(
            "as <strong><a class=\"name\" href=\"/brains/{own}\""
        ));
    }
}

fn rows(standings: &Value) -> &[Value] {
    items(&standings["standings"])
}

/// Signs in the class. The last two students are a team, which is named after one of them.
fn sign_in_class(lab: &Lab, dashboard: &Dashboard) -> [Browser; 4] {
    let [a, b, c, d] = STUDENTS;
    let list = format!(
        "name,id,team\n{a},7001001,\n{b},7001002,\n{c},7001003,{TEAM}\n{d},7001004,{TEAM}\n"
    );
    lab.write("class.csv", list);
    let tokens = lab.json("token create --role entrant --teams --names class.csv");
    [0, 1, 2, 3].map(|it| (dashboard.stranger()).sign_in(tokens[it]["url"].as_str().unwrap()))
}

const TEAM: &str = "Quarterdeck and friend";

#[test]
fn a_league_and_its_final_have_the_same_pseudonyms_and_no_real_name() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 2");
    let (public, students) = (
        Public::new(&lab, &dashboard),
        sign_in_class(&lab, &dashboard),
    );
    lab.shell_brain("reference", "");
    lab.ok(
        "run --detach --open --pseudonyms --game tictactoe --format league:max=4 --name term \
            --deadline 2090-01-01 ./reference",
    );
    for number in [0, 3] {
        upload(
            &lab,
            &students[number],
            STUDENTS[number],
            "/entry?tournament=term",
        );
    }
    upload(&lab, &public.rival(), "Rival", "/entry?tournament=term");
    let entered = STUDENTS[1];
    lab.signed_brain("fizzwick_bot", entered, "choice=Fizzwick");
    lab.ok(["enter", "term", "./fizzwick_bot", "--name", entered]);
    lab.signed_brain("fizzwick_bot", entered, "choice=Ottoline");
    lab.ok([
        "enter",
        "term",
        "./fizzwick_bot",
        "--name",
        entered,
        "--note",
        entered,
    ]);
    lab.ok([
        "extend",
        "term",
        STUDENTS[2],
        "2091-01-01",
        "--note",
        "Zoltan (7001004), s3@uni.example, is ill",
    ]);
    wait_until("everybody has played", || {
        let standings = lab.json("standings term");
        rows(&standings)
            .iter()
            .filter(|row| row["games"].as_u64() > Some(0))
            .count()
            == 5
    });
    lab.ok("stop term");
    let league = lab.json("standings term");
    assert!(rows(&league).iter().any(|row| row["brain"] == "reference"));
    public.sweep(1);
    let audit = dashboard
        .stranger()
        .get("/api/tournaments/term/audit")
        .json();
    assert_eq!(audit[2]["note"], "[name] ([name]), [name], is ill");

    let last = lab.json("final term --format knockout");
    lab.ok("watch 2");
    public.sweep(2);
    let grades = lab.json("grades 2").to_string();
    for (number, name) in [(0, STUDENTS[0]), (1, entered), (2, TEAM), (3, TEAM)] {
        let own = pseudonym(&league, name);
        assert_eq!(pseudonym(&last, name), own);
        assert!(
            grades.contains(&own) && grades.contains(STUDENTS[number]),
            "{grades}"
        );
        for page in ["/tournaments/1", "/tournaments/2"] {
            let text = students[number].get(page).text;
            let notice = text.split_once("You play here as").unwrap().1;
            assert!(notice.split_once("</p>").unwrap().0.contains(&own));
        }
    }
    students[0]
        .get("/entry?tournament=term")
        .expect_text(&pseudonym(&league, STUDENTS[0]));
    let row = rows(&league)
        .iter()
        .position(|row| row["real_name"] == entered);
    assert_eq!(rows(&league)[row.unwrap()]["version"], 2);
    let admin = dashboard.signed_in("admin", "ta");
    let page = admin.get("/tournaments/1").text;
    let table = page.split_once("class=\"standings\"").unwrap().1;
    assert!(table.split_once("</table>").unwrap().0.contains(entered));
    admin
        .get("/tournaments/1/entrant?number=1")
        .expect_text(STUDENTS[0]);
}

#[test]
fn an_open_cup_names_nobody_while_it_waits() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 2");
    let (public, students) = (
        Public::new(&lab, &dashboard),
        sign_in_class(&lab, &dashboard),
    );
    lab.ok("run --detach --open --pseudonyms --game tictactoe --name cup --deadline 2090-01-01");
    upload(&lab, &students[0], STUDENTS[0], "/entry?tournament=cup");
    lab.ok("amend cup --deadline now");
    wait_until("it lacks a second brain", || {
        let document = dashboard.stranger().get("/api/tournaments/cup").text;
        assert_nameless("what it waits for", &document);
        document.contains("at least two brains")
    });
    lab.ok("amend cup --deadline 2090-01-01");
    upload(&lab, &students[3], STUDENTS[3], "/entry?tournament=cup");
    lab.ok("amend cup --deadline now");
    let standings = lab.json("watch cup");
    assert_eq!(standings["games_played"], 2);
    pseudonym(&standings, TEAM);
    public.sweep(1);
}
