//! The form for a new tournament, and an admin's controls for a running one.

use std::net::TcpListener;

use matchfarm_core::tournament::Tournament;
use matchfarm_proto::{Client, v1};

use super::http::Reply;
use super::{Browser, Dashboard};
use crate::harness::{Lab, Signal, items, repository_file, wait_for};

pub const START: (&str, &str) = ("do", "start");
pub const PAIR: [(&str, &str); 3] = [
    ("brain.0.kind", "builtin"),
    ("brain.0.builtin", "random"),
    ("add.builtin", "greedy"),
];

/// What follows each `start` in a page, up to the next quote.
fn values<'a>(page: &'a Reply, start: &str) -> Vec<&'a str> {
    let rests = page.text.split(start).skip(1);
    rests.map(|rest| rest.split('"').next().unwrap()).collect()
}

/// The names and values of the page's `<input>` elements, as a browser would post them.
fn inputs(page: &Reply) -> Vec<(&str, &str)> {
    let tags = page.text.split("<input ").skip(1);
    let named = tags.filter_map(|tag| {
        tag.split('>')
            .next()?
            .split_once("name=\"")?
            .1
            .split_once("\" value=\"")
    });
    named
        .map(|(name, rest)| (name, rest.split('"').next().unwrap()))
        .collect()
}

pub fn verdicts(admin: &Browser, page: &Reply) -> Vec<Reply> {
    let settled = |path| Some(admin.get(path)).filter(|reply| !reply.text.contains("data-check"));
    let paths = values(page, "data-check=\"").into_iter();
    paths
        .map(|path| wait_for("the check ends", || settled(path)))
        .collect()
}

pub fn stored(lab: &Lab, id: u64) -> Tournament {
    let url = lab.token("admin").parse().unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut admin = Client::connect(&url).await.unwrap().admin();
        let request = v1::GetTournamentRequest {
            as_in_game: None,
            tournament: id.to_string(),
        };
        let response = admin.get_tournament(request).await.unwrap().into_inner();
        response.tournament.unwrap().try_into().unwrap()
    })
}

#[test]
fn the_form_creates_the_same_tournament_as_a_file() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "");
    let admin = dashboard.signed_in("admin", "ada");
    let blank = admin.get("/new").expect_status(200);
    let fields = [&inputs(&blank)[..], &PAIR, &[("seed", "1"), START]].concat();
    let started = admin.upload("/new", &fields, &[]).expect_status(303);
    assert_eq!(started.header("location"), Some("/tournaments/1"));
    lab.ok("run --detach --game gomoku --seed 1 builtin:random builtin:greedy");
    assert_eq!(stored(&lab, 1), stored(&lab, 2));

    let (book, program) = ("e2e4 e7e5\nd2d4 d7d5\nc2c4 c7c5\n", "print(1)\n");
    let fields = [
        ("name", " Cup "),
        ("game", "chess"),
        ("game.gomoku.size", "not chosen"),
        ("format", "swiss"),
        ("format.swiss.rounds", "2"),
        ("games", "4"),
        ("time", "60+0.6"),
        ("pace", "250ms"),
        ("rated", "no"),
        ("seed", "7"),
        ("resign", "moves=3,score=600"),
        ("options", "Hash=64\r\n\r\nThreads = 2\r\n"),
        ("openings.book.order", "random"),
        ("openings.book.plies", "1"),
        ("brain.0.kind", "address"),
        ("brain.0.address", "127.0.0.1:1-2"),
        ("brain.0.name", "far"),
        ("brain.0.protocol", "uci"),
        ("brain.0.time", "1s/move"),
        ("add.builtin", "search:depth=2"),
        START,
    ];
    let files = [
        ("book", "a.txt", book.as_bytes()),
        ("add.upload", "bot.py", program.as_bytes()),
    ];
    admin.upload("/new", &fields, &files).expect_status(303);
    lab.write("a.txt", book);
    lab.write("bot.py", program);
    lab.write(
        "cup.toml",
        r#"name = "Cup"
        game = "chess"
        format = "swiss:rounds=2"
        games = 4
        time = "60+0.6"
        pace = "250ms"
        rated = false
        seed = 7
        resign = { moves = 3, score = 600 }
        options = { Hash = 64, Threads = 2 }
        openings = { file = "a.txt", order = "random", plies = 1 }
        brain = [
            { address = "127.0.0.1:1-2", name = "far", protocol = "uci", time = "1s/move" },
            { command = "bot.py" },
            { builtin = "search:depth=2" },
        ]"#,
    );
    lab.ok("run --detach cup.toml");
    assert_eq!(stored(&lab, 3), stored(&lab, 4));
}

#[test]
fn a_mistake_is_named_and_what_was_typed_or_uploaded_stays() {
    let lab = Lab::new();
    let mut dashboard = Dashboard::start(&lab, "");
    let admin = dashboard.signed_in("admin", "ada");
    for (field, cause) in [
        (
            ("game.gomoku.size", "4"),
            "Game: gomoku takes size from 5 to 26",
        ),
        (
            ("games", "many"),
            "Games in each match: games takes a whole number",
        ),
        (("format", "swis"), "did you mean"),
        (("openings", "book"), "Book: choose a file"),
        (("add.address", "lab12"), "should look like host:8001"),
        (("remove", "0"), "at least two brains, and this has 1"),
        (("brain.0.kind", "upload"), "no longer holds this file"),
    ] {
        let fields = [&PAIR[..], &[field, ("name", "<i>\"cup"), START]].concat();
        let page = admin.upload("/new", &fields, &[]).expect_status(400);
        page.expect_text(cause)
            .expect_text("value=\"&lt;i&gt;&quot;cup\"");
    }
    let fields = [&PAIR[..], &[START]].concat();
    let refused = admin.upload(
        "/new",
        &fields,
        &[("book", "my book.txt", b"h8 h9\nh8 h8\n")],
    );
    refused
        .expect_status(400)
        .expect_text("my book.txt: line 2")
        .expect_no_text("matchfarm-upload");
    assert!(items(&lab.json("status")).is_empty());

    let fields = [
        ("time", "10"),
        ("pace", "slow"),
        ("add.builtin", "random"),
        START,
    ];
    let files: [(_, _, &[u8]); 2] = [
        ("add.upload", "bot.py", b"print(1)"),
        ("book", "b.txt", b"h8 h9\n"),
    ];
    let page = admin.upload("/new", &fields, &files).expect_status(400);
    let page = page.expect_text("Time: ").expect_text("Pace: ");
    let mended = [
        ("openings", "book"),
        ("time", "10s/move"),
        ("pace", ""),
        START,
    ];
    admin
        .upload("/new", &[&inputs(&page)[..], &mended].concat(), &[])
        .expect_status(303);
    let tournament = stored(&lab, 1);
    assert_eq!(tournament.brains[0].files()[0].size, 8);
    assert_ne!(tournament.openings, Default::default());

    let waiting = || std::fs::read_dir(lab.path("../tmp")).unwrap().count();
    assert_eq!(waiting(), 1, "only the refused book is still in a form");
    dashboard.coordinator.signal(Signal::TERM);
    dashboard.coordinator.wait().expect_code(0);
    assert_eq!(waiting(), 0);
}

#[test]
fn a_game_may_come_from_an_uploaded_rules_file() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    let admin = dashboard.signed_in("admin", "ada");
    let path = repository_file("examples/games/tictactoe.zrf");
    let fields = [&PAIR[..], &[("game", "zrf"), START]].concat();
    let with = |rules: &[u8]| admin.upload("/new", &fields, &[("rules", "mine.zrf", rules)]);
    with(b"\n(game").expect_status(400).expect_text("mine.zrf");
    with(b"(include \"0\")")
        .expect_status(400)
        .expect_text("an upload is one file");
    let named = [&PAIR[..], &[("game", path.to_str().unwrap()), START]].concat();
    admin.upload("/new", &named, &[]).expect_status(400);

    with(&std::fs::read(path).unwrap()).expect_status(303);
    let document = lab.json("watch 1");
    assert!(
        document["game"]
            .as_str()
            .unwrap()
            .starts_with("zrf:digest=")
    );
    assert_eq!(document["games_played"], 2);
}

#[test]
fn a_form_cannot_name_the_coordinators_files() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "");
    let admin = dashboard.signed_in("admin", "ada");
    let path = lab.write("own.txt", "h8 h9\n");
    let path = path.to_str().unwrap();
    for field in [
        ("openings", path),
        ("openings", "own.txt"),
        ("openings", &format!("file={path}")),
        ("game", path),
        ("add.address", path),
        ("add.builtin", path),
    ] {
        admin
            .upload("/new", &[&PAIR[..], &[field, START]].concat(), &[])
            .expect_status(400);
    }
    let ticket = [
        ("openings", "book"),
        ("book.ticket", path),
        ("book.file", path),
        START,
    ];
    admin
        .upload("/new", &[&PAIR[..], &ticket].concat(), &[])
        .expect_status(400);

    let option = format!("Net={path}");
    let fields = [
        ("options", &*option),
        ("brain.0.command", "sh own.txt"),
        ("game", "chess"),
        START,
    ];
    let files = [("add.upload", "../../bot.py", &b"print(1)"[..])];
    admin
        .upload("/new", &[&PAIR[..], &fields].concat(), &files)
        .expect_status(303);
    let brains = stored(&lab, 1).brains;
    let shipped = brains.iter().flat_map(|brain| brain.files());
    assert_eq!(
        shipped.map(|file| &*file.path).collect::<Vec<_>>(),
        ["bot.py"]
    );
}

#[test]
fn each_brain_is_shown_as_connected_or_with_its_fault() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "");
    let admin = dashboard.signed_in("admin", "ada");
    let mut serving = lab.spawn("brain greedy --listen 127.0.0.1:0");
    // This listener closes every connection at once.
    let rude = TcpListener::bind("127.0.0.1:0").unwrap();
    let addresses = format!(
        "{}, {}",
        serving.listening_address(),
        rude.local_addr().unwrap()
    );
    std::thread::spawn(move || rude.incoming().for_each(drop));
    let starter = std::fs::read(repository_file("examples/brains/starter.c")).unwrap();
    let files: [(_, _, &[u8]); 3] = [
        ("add.upload", "starter.c", &starter),
        ("add.upload", "broken.c", b"int main() { return <b>; }"),
        ("add.upload", "notes.txt", b"no program"),
    ];
    let fields = [
        ("game", "tictactoe"),
        ("add.address", &addresses),
        ("add.entrants", "true"),
    ];
    let page = admin.upload("/new", &fields, &files).expect_status(200);
    let page = page
        .expect_text("it holds no executable")
        .expect_text("0 entrants");
    let without_workers = verdicts(&admin, &page);
    assert_eq!(without_workers.len(), 4);
    assert!(
        without_workers
            .iter()
            .all(|verdict| verdict.text.contains("not checked"))
    );

    let _worker = lab.worker(&lab.token("worker"), "w1", 2);
    lab.wait_for_workers(1);
    let fields = [&inputs(&page)[..], &[("game", "tictactoe")]].concat();
    let page = admin.upload("/new", &fields, &[]);
    let [starter, broken, serving, rude] = verdicts(&admin, &page).try_into().ok().unwrap();
    starter
        .expect_text("connected")
        .expect_text("checked on w1");
    broken.expect_text("fault").expect_text("return &lt;b&gt;");
    serving.expect_text("connected");
    rude.expect_text("fault");
    let check = values(&page, "data-check=\"")[1];
    dashboard.stranger().get(check).expect_status(401);
    admin
        .upload("/new", &fields, &[])
        .expect_text("checked on w1")
        .expect_no_text("data-check");
}

#[test]
fn all_entrants_are_those_whose_uploads_have_passed() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    let admin = dashboard.signed_in("admin", "ada");
    let fields = [
        ("game", "tictactoe"),
        ("add.entrants", "true"),
        ("add.builtin", "random"),
    ];
    let start = || admin.upload("/new", &[&fields[..], &[START]].concat(), &[]);
    start().expect_status(400).expect_text("0 entrants");

    let starter = std::fs::read(repository_file("examples/brains/starter.c")).unwrap();
    let ann = dashboard.signed_in("entrant", "<i>ann");
    ann.upload("/entry", &fields[..1], &[("files", "starter.c", &starter)])
        .expect_status(303);
    let listed =
        || Some(admin.upload("/new", &fields, &[])).filter(|it| it.text.contains("1 entrant"));
    wait_for("the upload passes", listed).expect_text("&lt;i&gt;ann");
    start().expect_status(303);
    assert_eq!(stored(&lab, 1).brains[1].name, "<i>ann");
}

#[test]
fn only_an_admin_starts_and_controls_tournaments() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "");
    lab.ok("run --detach --game tictactoe builtin:random builtin:greedy builtin:mcts");
    let actions =
        ["pause", "resume", "stop", "withdraw"].map(|action| format!("/tournaments/1/{action}"));
    for (browser, status) in [
        (dashboard.stranger(), 401),
        (dashboard.signed_in("viewer", "vi"), 403),
        (dashboard.signed_in("entrant", "en"), 403),
    ] {
        browser.get("/new").expect_status(status);
        browser
            .upload("/new", &[&PAIR[..], &[START]].concat(), &[])
            .expect_status(status);
        for path in &actions {
            browser
                .post(path, &[("brain", "mcts")])
                .expect_status(status);
        }
    }
    let [.., stop, withdraw] = &actions;
    let admin = dashboard.signed_in("admin", "ada");
    admin.get(stop).expect_text("Stopping is final");
    admin.get(withdraw).expect_text("value=\"mcts\"");
    assert_eq!(items(&lab.json("status")).len(), 1);
    assert_eq!(lab.json("standings")["state"], "running");

    admin
        .post(withdraw, &[("brain", "mtcs")])
        .expect_text("did you mean");
    admin
        .post(withdraw, &[("brain", "mcts")])
        .expect_status(303);
    admin.get(withdraw).expect_no_text("value=\"mcts\"");
    assert_eq!(lab.json("audit 1")[0]["by"], "ada");
    admin.post(stop, &[]).expect_status(303);
    assert_eq!(lab.json("standings")["state"], "stopped");
    admin
        .post(&actions[1], &[])
        .expect_status(400)
        .expect_text("stopped");
}

#[test]
fn the_form_opens_a_league_with_a_baseline() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "");
    let admin = dashboard.signed_in("admin", "ada");
    let fields = [
        ("game", "tictactoe"),
        ("format", "league"),
        ("open", "yes"),
        ("brain.0.kind", "builtin"),
        ("brain.0.builtin", "random"),
        ("brain.0.pass", "60%"),
        ("brain.0.anchor", "1000"),
        ("add.entrants", "true"),
    ];
    admin
        .upload("/new", &fields, &[])
        .expect_text("name=\"brain.0.pass\"")
        .expect_text("Entrants upload to this tournament")
        .expect_no_text("Nobody has");
    admin
        .upload("/new", &[&fields[..], &[START]].concat(), &[])
        .expect_status(303);
    let baseline = &lab.json("show 1")["brains"][0];
    assert!(
        baseline["pass"] == 0.6 && baseline["anchor"] == 1000.0,
        "{baseline}"
    );
}
