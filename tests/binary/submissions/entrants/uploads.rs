//! Entrants' uploads: which the coordinator accepts, which it keeps, and who may see them.

use matchfarm_core::brains::brain::Source;
use tonic::Code;
use walkdir::WalkDir;

use super::*;

/// How many stored files hold `text`.
fn copies(lab: &Lab, text: &str) -> usize {
    let files = WalkDir::new(lab.data().join("files")).into_iter().flatten();
    let contents = files.flat_map(|file| std::fs::read_to_string(file.path()));
    contents.filter(|content| content.contains(text)).count()
}

#[test]
fn an_upload_waits_for_a_sandbox_through_a_restart_and_others_cannot_read_it() {
    let lab = Lab::new();
    let mut coordinator = lab.coordinator();
    let [ann, bob] = ["ann", "bob"].map(|name| TokenHolder::new(&lab, "entrant", name));
    let id = ann.upload("");
    let cause = || ann.entry(id).ok().and_then(|entry| entry.cause);
    assert_eq!(cause().unwrap(), "no worker is connected");

    let url = lab.token("worker");
    let _unconfined = lab.worker_with(&url, "open", 1, "--sandbox off");
    coordinator.restart();
    wait_for("the upload is known not to fit", || {
        cause().filter(|it| it.contains("sandbox"))
    });
    let _worker = lab.worker(&url, "confined", 1);
    let entry = ann.expect(id, "passed");
    assert_eq!((&*entry.entrant, entry.current), ("ann", true));
    assert_eq!(entry.report.unwrap().worker, "confined");

    assert_eq!(bob.entry(id).unwrap_err().code(), Code::NotFound);
    assert_eq!(bob.entries(), []);
    let (admin, viewer) = (
        TokenHolder::new(&lab, "admin", "a"),
        TokenHolder::new(&lab, "viewer", "v"),
    );
    assert_eq!(admin.entries(), ann.entries());
    assert_eq!(viewer.entry(id).unwrap_err().code(), Code::PermissionDenied);
    let refusal = admin.submit(&pack(&lab, &["bot"])).unwrap_err();
    assert_eq!(refusal.code(), Code::PermissionDenied);
}

#[test]
fn an_entrant_gets_no_address_no_more_cores_and_no_file_by_its_digest() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator();
    let [ann, bob] = ["ann", "bob"].map(|name| TokenHolder::new(&lab, "entrant", name));
    ann.upload(": rival");
    let (brain, files) = pack(&lab, &["bot"]);
    let content = lab.read("bot").into_bytes();
    let remote = v1::brain::Source::Remote(v1::Remote::default());
    let plain = || v1::Brain::from(&brain);
    for (brain, chunk, complaint) in [
        (plain(), Vec::new(), "ends in bot"),
        (plain(), vec![b' '; content.len()], "digest"),
        (plain(), [&content[..], b"more"].concat(), "longer"),
        (
            v1::Brain {
                threads: 8,
                ..plain()
            },
            content.clone(),
            "threads",
        ),
        (
            v1::Brain {
                source: Some(remote),
                ..plain()
            },
            Vec::new(),
            "not an address",
        ),
    ] {
        let message = v1::SubmitEntryRequest {
            game: GAME.into(),
            label: "bot".into(),
            brain: Some(brain),
            chunk,
            ..Default::default()
        };
        let mut service = bob.client.entries();
        let refusal = RUNTIME.block_on(service.submit_entry(tokio_stream::once(message)));
        let refusal = refusal.unwrap_err();
        assert_eq!(refusal.code(), Code::InvalidArgument);
        assert!(refusal.message().contains(complaint), "{refusal}");
    }
    assert_eq!((bob.entries().len(), copies(&lab, ": rival")), (0, 1));
    let renamed = Brain {
        name: "ann".into(),
        ..brain
    };
    assert_eq!(bob.submit(&(renamed, files)).unwrap().entrant, "bob");
}

#[test]
fn an_upload_cannot_open_the_sandbox_by_naming_an_interpreter() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 1");
    let shell = lab.script("teacher/bin/sh", std::fs::read("/bin/sh").unwrap());
    lab.shell_brain("bot", "");
    let script = lab
        .read("bot")
        .replacen("/bin/sh", shell.to_str().unwrap(), 1);
    lab.script("bot", script);
    lab.ok("check --game tictactoe ./bot");

    let ann = TokenHolder::new(&lab, "entrant", "ann");
    let packed = pack(&lab, &["bot"]);
    assert!(matches!(&packed.0.source, Source::Program(it) if !it.untrusted));
    let id = ann.submit(&packed).unwrap().id;
    let has_files_confined = !lab.ok("workers").contains("files");
    ann.expect(
        id,
        if has_files_confined {
            "failed"
        } else {
            "passed"
        },
    );
}

#[test]
fn a_flood_is_bounded_and_holds_up_neither_tournaments_nor_other_entrants() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    let [ann, bob] = ["ann", "bob"].map(|name| TokenHolder::new(&lab, "entrant", name));
    let good = ann.upload(": good");
    ann.expect(good, "passed");
    lab.write("brain.toml", ENDLESS_BUILD);
    for number in 0..30 {
        lab.write("bot", format!("flood {number}"));
        ann.submit(&pack(&lab, &["bot", "brain.toml"])).unwrap();
    }
    let is_checking = |entry: &&v1::Entry| entry.state == "checking";
    let entries = wait_for("one of the flood is being checked", || {
        Some(ann.entries()).filter(|entries| entries.iter().any(|it| is_checking(&it)))
    });
    let count = |state| entries.iter().filter(|it| it.state == state).count();
    assert_eq!(
        ["checking", "waiting", "unchecked", "passed"].map(count),
        [1, 2, 17, 1]
    );
    assert!(ann.entry(good).unwrap().current);
    assert_eq!([copies(&lab, "flood"), copies(&lab, ": good")], [3, 1]);

    bob.expect(bob.upload(""), "passed");
    lab.ok("run --game tictactoe builtin:random builtin:greedy");

    // Bob's endless build takes the second slot. Cy's upload can then be checked only if revoking
    // Ann's token frees the first.
    lab.write("bot", "another");
    let endless = bob.submit(&pack(&lab, &["bot", "brain.toml"])).unwrap();
    bob.expect(endless.id, "checking");
    let cy = TokenHolder::new(&lab, "entrant", "cy");
    let id = cy.upload("");
    lab.ok("token revoke ann");
    cy.expect(id, "passed");
}

#[test]
fn removal_and_backup_keep_the_files_of_entries() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator();
    let [ann, bob] = ["ann", "bob"].map(|name| TokenHolder::new(&lab, "entrant", name));
    let mut worker = lab.worker(&lab.token("worker"), "w1", 1);
    ann.expect(ann.upload(": passed"), "passed");
    worker.kill();
    let waiting = bob.upload(": waiting");
    lab.ok("remove --unused-files --grace 0s");
    assert_eq!(
        [copies(&lab, ": passed"), copies(&lab, ": waiting")],
        [1, 1]
    );

    let restored = Lab::new();
    lab.ok(["backup".as_ref(), restored.data().as_os_str()]);
    let _restored = restored.coordinator_with("--slots 1");
    TokenHolder::new(&restored, "admin", "ada").expect(waiting, "passed");
    restored.write("cup.toml", "game = 'tictactoe'\n[[brain]]\nentrants = true");
    let standings = restored.json("run cup.toml");
    let rows = crate::harness::items(&standings["standings"]);
    assert!(
        rows.len() == 2 && rows.iter().all(|row| row["forfeits"] == 0),
        "{standings}"
    );
}
