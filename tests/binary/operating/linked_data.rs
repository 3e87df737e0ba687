//! What `backup` and `remove` do with data that outlives a tournament: entrants' uploads, brains
//! that are open for play, and rules files.

use matchfarm_core::brains::brain::{Brain, Program, ShippedFile, Source};
use matchfarm_proto::{Client, v1};

use super::{stored, tree};
use crate::dashboard::Dashboard;
use crate::harness::{Lab, items, repository_file, wait_until};

/// Uploads a shell brain as a new entrant, and waits until it has passed its check.
fn enter(lab: &Lab, name: &str) {
    lab.shell_brain(name, &format!(": {name}"));
    let chunk = lab.read(name).into_bytes();
    let program = Program {
        command: vec!["./bot".into()],
        files: vec![ShippedFile {
            path: "bot".into(),
            digest: blake3::hash(&chunk).to_hex().to_string(),
            size: chunk.len() as u64,
            executable: true,
        }],
        ..Program::default()
    };
    let upload = v1::SubmitEntryRequest {
        game: "tictactoe".into(),
        label: "bot".into(),
        brain: Some((&Brain::new(name, Source::Program(program))).into()),
        chunk,
        ..Default::default()
    };
    let token = lab.json(["token", "create", "--role", "entrant", "--name", name]);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let url = token["url"].as_str().unwrap().parse().unwrap();
    let mut entries = runtime.block_on(Client::connect(&url)).unwrap().entries();
    runtime
        .block_on(entries.submit_entry(tokio_stream::once(upload)))
        .unwrap();
    wait_until("the entry has passed", || {
        let listing = entries.list_entries(v1::ListEntriesRequest::default());
        runtime.block_on(listing).unwrap().into_inner().entries[0].current
    });
}

#[test]
fn entrants_uploads_are_backed_up_and_kept_until_their_token_is_revoked() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 1");
    enter(&lab, "ada");
    enter(&lab, "bo");
    let cup = lab.write(
        "cup.toml",
        "game = 'tictactoe'\n[[brain]]\nentrants = true\n",
    );
    lab.ok("run cup.toml");
    assert_eq!(lab.json("remove 1")["files"], 2);

    lab.ok("backup local");
    lab.ok(["backup", "remote", "--coordinator", &lab.token("admin")]);
    for backup in ["local", "remote"] {
        let elsewhere = Lab::new();
        elsewhere.ok(["restore", lab.path(backup).to_str().unwrap()]);
        let _successor = elsewhere.coordinator_with("--slots 1");
        let standings = &elsewhere.json(["run", cup.to_str().unwrap()])["standings"];
        let forfeits = items(standings).iter().map(|row| &row["forfeits"]);
        assert_eq!(Vec::from_iter(forfeits), [0, 0]);
    }

    let uploads = || {
        let kept = tree(&lab.data().join("files"));
        kept.values().filter(|file| file.is_file()).count()
    };
    lab.ok("token revoke bo");
    assert_eq!(lab.json("remove --unused-files --dry-run")["files"], 1);
    assert_eq!(uploads(), 2);
    assert_eq!(lab.json("remove --unused-files --grace 0")["files"], 1);
    assert_eq!(uploads(), 1);
}

#[test]
fn an_opened_brain_keeps_its_tournament_until_that_is_named() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    lab.shell_brain("bot", "");
    lab.ok("run --game tictactoe ./bot builtin:random");
    let admin = dashboard.signed_in("admin", "ada");
    let fields = [("tournament", "1"), ("brain", "bot")];
    admin.post("/play/brains/open", &fields).expect_status(303);
    let challenge = || {
        let fields = [
            ("name", "Ada"),
            ("game", "tictactoe"),
            ("side", "first"),
            ("opponent", "1/bot"),
        ];
        admin.post("/play", &fields)
    };

    lab.run("remove --older-than 0 --grace 0")
        .expect_stdout("nothing to remove");
    challenge().expect_status(303);
    lab.ok("remove 1");
    challenge().expect_text("not open for play");
    assert!(!stored(&lab, lab.read("bot")).exists());
    admin.get("/ladder").expect_status(200).expect_text("bot");
    admin.get("/brains/bot").expect_status(200);
}

#[test]
fn a_rules_file_is_backed_up_and_outlasts_its_tournaments_for_the_ladder() {
    let (lab, elsewhere) = (Lab::new(), Lab::new());
    let rules = lab.path("own.zrf");
    std::fs::copy(repository_file("examples/games/tictactoe.zrf"), &rules).unwrap();
    lab.ok("run --game own.zrf builtin:random builtin:greedy");
    std::fs::remove_file(rules).unwrap();
    lab.ok("backup copy");
    elsewhere.ok(["restore", lab.path("copy").to_str().unwrap()]);
    assert_eq!(elsewhere.ok("replay 1"), lab.ok("replay 1"));

    let ladder = lab.json("ratings");
    lab.ok("remove 1 --grace 0");
    let game = ladder[0]["game"].as_str().unwrap();
    assert_eq!(lab.json(["ratings", game]), ladder);
}
