//! Open tournaments and leagues: deadlines, extensions, teams and copies of the uploads.

use matchfarm_client::upload::{Originals, submit_entry_to};

use super::*;
use crate::dashboard::Dashboard;
use crate::harness::{items, wait_until};

pub(super) const OPEN: &str = "run --open --detach --game tictactoe --seed 1 --name cup";
pub(super) const FAR: &str = "2090-01-01T00:00:00Z";

impl TokenHolder<'_> {
    /// Uploads a [`Lab::shell_brain`] to an open tournament.
    pub(super) fn upload_to(&self, tournament: &str, before_move: &str) -> Result<u64, Status> {
        self.lab.shell_brain("bot", before_move);
        let ((brain, files), none) = (pack(self.lab, &["bot"]), Originals::default());
        let submitting =
            submit_entry_to(&self.client, tournament, "", "bot", (&brain, &files), &none);
        let entry = RUNTIME.block_on(submitting);
        entry.map(|it| it.id).map_err(|it| it.downcast().unwrap())
    }

    pub(super) fn hand_in(&self, before_move: &str, state: &str) -> v1::Entry {
        self.expect(self.upload_to("cup", before_move).unwrap(), state)
    }
}

fn wait_for_cause(lab: &Lab, cause: &str) {
    wait_until(cause, || {
        lab.json("standings 1")["waiting"]
            .to_string()
            .contains(cause)
    });
}

fn brains(lab: &Lab) -> Vec<String> {
    let standings = lab.json("standings 1");
    let names = items(&standings["standings"])
        .iter()
        .map(|it| it["brain"].as_str().unwrap());
    let mut names = Vec::from_iter(names.map(str::to_owned));
    names.sort();
    names
}

#[test]
fn a_cup_starts_when_the_last_upload_that_was_on_time_has_been_checked() {
    let lab = Lab::new();
    let mut coordinator = lab.coordinator_with("--slots 2");
    lab.ok(format!(
        "{OPEN} --deadline {FAR} --format knockout builtin:random"
    ));
    wait_for_cause(&lab, "until its deadline, 2090-01-01 00:00:00 UTC");
    let [ann, bob, cy] = ["ann", "bob", "cy"].map(|name| TokenHolder::new(&lab, "entrant", name));
    assert!(ann.hand_in("", "passed").current);
    let bare = cy.expect(cy.upload(""), "passed").report.unwrap();
    assert!(
        bare.warnings
            .concat()
            .contains("left out of the open tournament cup")
    );

    lab.ok(format!("extend cup bob {FAR}").replace("2090", "2091") + " --note ill");
    lab.ok("amend cup --deadline now");
    wait_for_cause(&lab, "the last extension ends");
    for entrant in [&ann, &cy] {
        let late = entrant.hand_in("# late", "passed");
        assert!(late.late && !late.current);
    }
    let gate = lab.path("gate");
    let held = format!("until [ -e '{}' ]; do sleep 0.01; done", gate.display());
    coordinator.kill();
    lab.ok("extend cup cy none");
    coordinator.restart();
    let mut slow = None;
    wait_until("bob has reconnected", || {
        slow = bob.upload_to("1", &held).ok();
        slow.is_some()
    });
    lab.ok("extend cup bob now");
    wait_for_cause(&lab, "have been checked; 1 to go");
    lab.write("gate", "");
    lab.run("watch 1")
        .expect_code(0)
        .expect_stderr("cy is left out");
    assert_eq!(brains(&lab), ["ann", "bob", "random"]);

    let audit = lab.json("audit 1");
    assert_eq!(
        audit[0]["detail"],
        "bob may upload until 2091-01-01 00:00:00 UTC"
    );
    assert_eq!(audit[0]["note"], "ill");
    lab.run("extend cup cy +1h")
        .expect_code(0)
        .expect_stderr("takes no more brains");
    coordinator.kill();
    let copies = lab.json("uploads cup --out all");
    let row = |it: &serde_json::Value| format!("{} {} {}", it["name"], it["late"], it["plays"]);
    let rows = Vec::from_iter(items(&copies).iter().map(row)).join(", ");
    assert_eq!(
        rows,
        r#""ann" true false, "bob" false true, "cy" false false"#
    );
    lab.ok("uploads cup --playing --out played");
    assert!(
        lab.read("all/ann/bot").contains("# late")
            && !lab.read("played/ann/bot").contains("# late")
    );
    lab.run("uploads cup --out all")
        .expect_code(2)
        .expect_stderr("in use");
    assert!(!lab.ok("show 1 --toml --out again").contains("deadline"));
}

#[test]
fn too_few_entrants_lose_nothing_and_uploads_are_checked_under_the_tournaments_limits() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.run(format!("{OPEN} --deadline 2020-01-01 --time 30s/move"))
        .expect_code(0)
        .expect_stderr("has passed already");
    wait_for_cause(&lab, "no upload has passed its check in time");
    let [ann, bob] = ["ann", "bob"].map(|name| TokenHolder::new(&lab, "entrant", name));
    // It would be too slow for the clock of a bare game's check.
    assert!(
        ann.hand_in("[ -n \"$slept\" ] || sleep 1.2; slept=1", "passed")
            .late
    );
    assert!(bob.hand_in("", "passed").late);
    lab.ok("extend cup ann now");
    wait_for_cause(&lab, "at least two brains");
    lab.ok("amend cup --deadline now");
    assert_eq!(lab.json("watch 1")["games_played"], 2);
}

#[test]
fn a_league_takes_each_upload_at_once_and_a_late_one_after_an_extension() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.ok(format!(
        "{OPEN} --format league --pseudonyms builtin:random"
    ));
    let ann = TokenHolder::new(&lab, "entrant", "ann");
    let version = || {
        let standings = lab.json("standings 1");
        let mut rows = items(&standings["standings"]).iter();
        rows.find(|it| it["brain"] != "random").unwrap()["version"].clone()
    };
    ann.hand_in("", "passed");
    lab.wait_for_games(1);
    lab.run("extend cup ann now")
        .expect_code(2)
        .expect_stderr("has no deadline");
    lab.ok("amend cup --deadline now");
    let late = ann.hand_in("# second", "passed");
    assert!(late.late && version() == 1);
    lab.ok("extend cup ANN in 2 days");
    assert!(ann.entry(late.id).unwrap().current && version() == 2);
    assert!(
        !lab.json("audit 1")[1]["detail"]
            .as_str()
            .unwrap()
            .starts_with("ann ")
    );
    lab.ok("stop 1");
    assert!(
        ann.upload_to("cup", "")
            .unwrap_err()
            .message()
            .contains("was stopped")
    );
}

#[test]
fn a_team_shares_one_entry_and_the_organiser_gets_the_files_as_they_were_sent() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    lab.write(
        "class.csv",
        "name,id,team\nAda,7,../Red\nBo,8,../Red\nCy,9,\n",
    );
    let tokens = lab.json("token create --teams --names class.csv");
    let [ada, bo, cy] = [0, 1, 2].map(|it| {
        dashboard
            .stranger()
            .sign_in(tokens[it]["url"].as_str().unwrap())
    });
    lab.ok(format!("{OPEN} --deadline {FAR} --protocol native"));
    lab.shell_brain("bot", "");
    let sent = lab.read("bot").replace('\n', "\r\n");
    let files: &[(&str, &str, &[u8])] = &[
        ("files", "bot.sh", sent.as_bytes()),
        ("files", "report.pdf", b"%PDF"),
    ];
    ada.upload("/entry?tournament=cup", &[("game", "gomoku")], files)
        .expect_status(303);
    wait_until("Bo sees the report", || {
        bo.get("/entry").text.contains("This is your brain in")
    });
    bo.get("/entry")
        .expect_text("sent by <bdi>Ada")
        .expect_text("and not at gomoku")
        .expect_no_text("name=\"game\"");
    cy.get("/entry").expect_no_text("bot.sh");
    cy.get("/entry?tournament=0")
        .expect_text("left out of the open tournaments");
    cy.get("/entry?tournament=9").expect_status(404);
    cy.get("/entries/uploads.zip").expect_status(403);
    cy.post(
        "/entries?tournament=1",
        &[("entrant", "Cy"), ("until", "2091-01-01")],
    )
    .expect_status(403);

    lab.run("extend cup 8 2091-01-01")
        .expect_code(0)
        .expect_stderr("the whole team");
    lab.ok("uploads 1 --out all");
    assert_eq!(lab.read("all/.._Red/bot.sh"), sent);
    assert_eq!(lab.read("all/.._Red/report.pdf"), "%PDF");
    lab.ok("token revoke Ada");
    bo.get("/entry").expect_text("bot.sh");
    lab.ok("token revoke ../Red");
    bo.get("/entry").expect_status(401);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let lab = Lab::new();
    let refused =
        |command: String, cause: &str| lab.run(command).expect_code(2).expect_stderr(cause);
    refused(
        format!("run --open --game tictactoe --deadline {FAR}"),
        "needs a coordinator",
    );
    let _coordinator = lab.coordinator();
    refused(OPEN.into(), "starts at its deadline");
    refused(format!("{OPEN} --deadline 03/04/2090"), "ambiguous");
    refused(
        format!("{OPEN} --deadline {FAR} --format sprt"),
        "cannot be open",
    );
    refused(format!("{OPEN} --deadline {FAR} --protocol uci"), "uci");

    lab.write(
        "cup.toml",
        "game = 'tictactoe'\nopen = true\ndeadline = 2090-01-01T01:00:00+01:00",
    );
    lab.ok("run cup.toml --detach");
    assert_eq!(lab.json("show 1")["deadline"], FAR);
    lab.write("again.toml", lab.ok("show 1 --toml"));
    lab.ok("run again.toml --dry-run");
    let ann = TokenHolder::new(&lab, "entrant", "ann");
    refused(
        "extend 1 ann 2089-01-01".into(),
        "must end after the deadline",
    );
    refused("extend 1 anne 2091-01-01".into(), "ann");
    refused("amend 1 --deadline none".into(), "starts at its deadline");
    lab.run("run --detach --game tictactoe --deadline now builtin:random builtin:greedy")
        .expect_stderr("no effect without open");
    refused("amend 2 --deadline now".into(), "takes no uploads");
    assert!(
        ann.upload_to("2", "")
            .unwrap_err()
            .message()
            .contains("takes no uploads")
    );
}

#[test]
fn a_league_and_its_final_grade_the_whole_class_list() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.write(
        "class.csv",
        "name,id,team\nAdalind,7,Reds\nBoris,8,Reds\nCyril,9,\nDinah,10,\nEdgar,11,\nFiona,12,\n",
    );
    let tokens = lab.json("token create --teams --names class.csv");
    let [ada, cy, di, ed] =
        [0, 2, 3, 4].map(|it| TokenHolder::with_url(&lab, tokens[it]["url"].as_str().unwrap()));
    lab.shell_brain("base", "");
    lab.ok(format!(
        "{OPEN} --format league --pseudonyms --brain command=./base pass=0.5"
    ));
    ada.hand_in("# first", "passed");
    ada.hand_in("", "passed");
    cy.hand_in("# own", "passed");
    di.hand_in("exit 1", "failed");
    lab.ok("amend cup --deadline now");
    ed.hand_in("# late", "passed");

    let fields = ["student", "id", "brain", "late", "passed", "remark"];
    let expected = serde_json::json!([
        ["Adalind", "7", "Reds", false, true, null],
        ["Boris", "8", "Reds", false, true, null],
        ["Cyril", "9", "Cyril", false, true, null],
        [
            "Dinah",
            "10",
            "Dinah",
            false,
            null,
            "no upload had passed its check in time to play"
        ],
        [
            "Edgar",
            "11",
            "Edgar",
            true,
            null,
            "uploaded late, and did not play"
        ],
        ["Fiona", "12", "Fiona", false, null, "never uploaded"],
    ]);
    let graded = |tournament| crate::submissions::grades::graded(&lab, tournament, &fields);
    wait_until("all have met the baseline", || graded("1") == expected);
    lab.ok("final cup");
    assert_eq!(graded("2"), expected);
    for tournament in ["1", "2"] {
        lab.ok(format!("feedback {tournament} --out out"));
        let page = lab.read("out/Cyril-9.html");
        assert!(
            page.contains("against base") && !page.contains("Reds") && !page.contains("Adalind")
        );
        assert!(lab.read("out/Dinah-10.html").contains("status 1"));
        assert!(lab.read("out/Fiona-12.html").contains("never uploaded"));
    }
}
