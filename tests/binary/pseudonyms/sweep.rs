//! Reads everything that is public of a tournament, and fails on any real name.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::io::BufRead;
use std::path::Path;

use matchfarm_proto::{Client, v1};
use tokio::runtime::Runtime;
use tonic::{Response, Status, Streaming};

use super::STUDENTS;
use crate::dashboard::{Browser, Dashboard};
use crate::harness::{Lab, items, repository_text};

const FORMATS: [&str; 7] = ["jsonl", "pgn", "sgf", "psq", "pdn", "epd", "samples"];
/// Addresses that the manual does not promise.
const OTHER_ROUTES: [&str; 11] = [
    "/tournaments/T/withdraw",
    "/tournaments/T/entrant?number=NUMBER",
    "/entries?tournament=T",
    "/entries/NUMBER",
    "/entries/uploads.zip?tournament=T",
    "/entry/connect",
    "/entry?tournament=T",
    "/entry/games/ID",
    "/play?from=ID",
    "/play/brains?tournament=T",
    "/games?tournament=T&brain=NAME",
];
/// The files of the services that viewers and entrants may call.
const READERS_SERVICES: [&str; 5] = ["results", "browse", "live", "metrics", "entries"];
/// Calls that change something, or need a worker's token. `WatchGames` has a test of its own.
const NO_READS: [&str; 3] = ["SubmitEntry", "Broadcast", "WatchGames"];

#[track_caller]
pub fn assert_nameless(what: &str, text: &str) {
    let text = text.to_lowercase();
    for word in STUDENTS.iter().flat_map(|name| name.split(' ')) {
        // The beginning is enough, and is the same in every encoding of Zoltán.
        let word = word.to_lowercase().replace("án", "");
        if let Some(at) = text.find(&word) {
            let [from, to] =
                [at.saturating_sub(200), at + 200].map(|it| text.floor_char_boundary(it));
            panic!("{what} has a real name: {}", &text[from..to]);
        }
    }
}

/// Checks the names and contents of a folder's files, and returns how many there are.
fn assert_nameless_files(folder: &Path) -> usize {
    let entries = folder.read_dir().unwrap().map(|it| it.unwrap().path());
    let check = |path: std::path::PathBuf| {
        if path.is_dir() {
            return assert_nameless_files(&path);
        }
        let (name, bytes) = (path.display().to_string(), std::fs::read(&path).unwrap());
        assert_nameless(
            &name,
            &format!("{name} {}", String::from_utf8_lossy(&bytes)),
        );
        1
    };
    entries.map(check).sum()
}

/// The addresses in the first column of the manual's tables for GET.
fn routes() -> Vec<String> {
    let (manual, mut routes, mut is_get) = (repository_text("docs/http.md"), Vec::new(), false);
    for line in manual.lines() {
        is_get = line.starts_with("| GET") || is_get && line.starts_with('|');
        let cell = line
            .split('|')
            .nth(1)
            .filter(|_| is_get)
            .unwrap_or_default();
        let quoted = cell.split('`').filter(|it| it.starts_with('/'));
        routes.extend(quoted.map(str::to_owned));
    }
    assert!(routes.len() > 30, "{routes:?}");
    routes.extend(OTHER_ROUTES.map(str::to_owned));
    routes
}

/// Replaces a placeholder of the manual with each of `values`.
fn expand(routes: Vec<String>, placeholder: &str, values: &[impl ToString]) -> Vec<String> {
    let expand = |route: String| match route.split(['/', '=', '&']).any(|it| it == placeholder) {
        true => Vec::from_iter(
            values
                .iter()
                .map(|it| route.replacen(placeholder, &it.to_string(), 1)),
        ),
        false => vec![route],
    };
    routes.into_iter().flat_map(expand).collect()
}

/// A viewer, and an entrant whose own name is not among the [`STUDENTS`].
pub struct Public<'a> {
    lab: &'a Lab,
    stranger: Browser,
    pub urls: [String; 2],
}

/// What there is to read of one tournament.
struct Subject {
    id: u64,
    games: Vec<u64>,
    brains: Vec<String>,
}

impl<'a> Public<'a> {
    pub fn new(lab: &'a Lab, dashboard: &Dashboard) -> Self {
        let rival = lab.ok("token create --role entrant --name Rival");
        Self {
            lab,
            stranger: dashboard.stranger(),
            urls: [lab.token("viewer"), rival.trim().to_owned()],
        }
    }

    pub fn rival(&self) -> Browser {
        self.stranger.sign_in(&self.urls[1])
    }

    /// Returns the formats in which its games could be exported.
    pub fn sweep(&self, id: u64) -> Vec<&'static str> {
        let standings = self.lab.json(format!("standings {id}"));
        let rows = items(&standings["standings"]).iter();
        // One game for each way of ending, and each brain that ended it so.
        let (all, mut kinds) = (self.lab.json(format!("games {id}")), BTreeSet::new());
        let games = items(&all).iter().filter(|game| {
            kinds.insert(format!(
                "{}{}{}",
                game["reason"], game["first"], game["brains"][0]
            ))
        });
        let subject = Subject {
            id,
            games: games.map(|game| game["id"].as_u64().unwrap()).collect(),
            brains: rows
                .map(|row| row["brain"].as_str().unwrap().to_owned())
                .collect(),
        };
        self.pages(&subject);
        for url in &self.urls {
            Runtime::new().unwrap().block_on(calls(url, &subject));
        }
        self.commands(&subject);
        self.exports(&subject)
    }

    fn pages(&self, subject: &Subject) {
        let mut routes = expand(routes(), "FORMAT", &FORMATS[..5]);
        routes = expand(routes, "NAME", &subject.brains);
        routes = expand(routes, "PAGE", &["entrants"]);
        routes = expand(routes, "ID", &subject.games);
        routes = expand(routes, "NUMBER", &[0, 1, 2, 3]);
        routes = expand(routes, "N", &[1]);
        routes = expand(routes, "T", &[subject.id]);
        for browser in [&self.stranger, &self.rival()] {
            let mut served = 0;
            for route in &routes {
                let reply = browser.get(route);
                assert!(reply.status < 500, "{reply}");
                served += usize::from(reply.status == 200);
                let file = reply.header("content-disposition").unwrap_or_default();
                assert_nameless(route, &format!("{file}{}", reply.text));
            }
            assert!(served * 3 > routes.len(), "{served} of {routes:?}");
            for stream in [
                "/updates".to_owned(),
                format!("/updates/tournaments/{}", subject.id),
            ] {
                let mut lines = browser.stream(&stream).lines().map(Result::unwrap);
                let first = lines.find(|line| line.starts_with("data:")).unwrap();
                let rest: String = lines.take_while(|line| !line.is_empty()).collect();
                assert_nameless(&stream, &(first + &rest));
            }
        }
    }

    fn commands(&self, subject: &Subject) {
        let id = subject.id;
        let of_tournament = ["standings", "tables", "games", "incidents", "audit", "show"];
        let lines = of_tournament.map(|command| format!("{command} {id}"));
        for line in lines
            .iter()
            .map(String::as_str)
            .chain(["ratings", "status", "workers"])
        {
            let output = self
                .lab
                .run(format!("--coordinator {} --json {line}", self.urls[0]));
            let output = output.expect_code(0);
            assert_nameless(line, &(output.stdout + &output.stderr));
        }
    }

    /// These are an admin's.
    fn exports(&self, Subject { id, .. }: &Subject) -> Vec<&'static str> {
        let fits = |format: &&str| {
            let output = self.lab.run(format!("export {id} --format {format}"));
            assert_nameless(format, &output.stdout);
            output.code == Some(0)
        };
        let formats = FORMATS.into_iter().filter(fits).collect();
        for flag in ["", "--format html"] {
            let folder = tempfile::tempdir_in(self.lab.path("")).unwrap();
            let out = folder.path().join("out");
            self.lab
                .ok(format!("export {id} {flag} --out {}", out.display()));
            assert!(assert_nameless_files(&out) > 0);
        }
        formats
    }
}

/// The answers so far, by the call's name as in the .proto files.
#[derive(Default)]
struct Answers(BTreeSet<String>);

impl Answers {
    fn check<T: Debug>(&mut self, call: &str, answer: Result<Response<T>, Status>) {
        assert_nameless(call, &format!("{answer:?}"));
        self.0.insert(call.replace('_', ""));
    }

    /// Reads up to `most` messages.
    async fn check_stream<T: Debug>(
        &mut self,
        call: &str,
        most: usize,
        answer: Result<Response<Streaming<T>>, Status>,
    ) {
        let mut stream = answer.unwrap().into_inner();
        for _ in 0..most {
            let Some(message) = stream.message().await.unwrap() else {
                break;
            };
            self.check(call, Ok(Response::new(message)));
        }
    }
}

async fn calls(url: &str, subject: &Subject) {
    let client = Client::connect(&url.parse().unwrap()).await.unwrap();
    let (mut answers, tournament) = (Answers::default(), subject.id.to_string());
    macro_rules! call {
        ($service:ident.$method:ident, $request:ident $(, $field:ident = $value:expr)*) => {{
            #[allow(clippy::needless_update)]
            let request = v1::$request { $($field: $value.into(),)* ..Default::default() };
            (stringify!($method), client.$service().$method(request).await)
        }};
    }
    macro_rules! check {
        ($($call:tt)*) => {{
            let (name, answer) = call!($($call)*);
            answers.check(name, answer);
        }};
    }
    let id = || tournament.clone();
    check!(results.list_tournaments, ListTournamentsRequest);
    check!(
        results.get_standings,
        GetStandingsRequest,
        tournament = id()
    );
    check!(results.get_settings, GetSettingsRequest, tournament = id());
    check!(results.get_rules, GetRulesRequest);
    check!(
        results.list_corrections,
        ListCorrectionsRequest,
        tournament = id()
    );
    check!(
        results.list_pseudonyms,
        ListPseudonymsRequest,
        tournament = id()
    );
    check!(results.list_pseudonyms, ListPseudonymsRequest);
    check!(results.list_ratings, ListRatingsRequest);
    check!(results.list_workers, ListWorkersRequest, all = true);
    check!(browse.get_overview, GetOverviewRequest);
    check!(browse.get_summary, GetSummaryRequest, tournament = id());
    check!(
        browse.get_stage,
        GetStageRequest,
        tournament = id(),
        stage = 1u32
    );
    check!(browse.get_bracket, GetBracketRequest, tournament = id());
    check!(browse.get_llr_curve, GetLlrCurveRequest, tournament = id());
    check!(browse.browse_games, BrowseGamesRequest, tournament = id());
    check!(browse.list_ladders, ListLaddersRequest);
    check!(
        live.find_game,
        FindGameRequest,
        tournament = id(),
        key = v1::GameKey::default()
    );
    check!(metrics.get_metrics, GetMetricsRequest);
    check!(entries.list_entries, ListEntriesRequest);
    check!(entries.list_open_tournaments, ListOpenTournamentsRequest);
    check!(entries.list_own_games, ListOwnGamesRequest);
    for number in 0..8u32 {
        check!(
            browse.get_league_entrant,
            GetLeagueEntrantRequest,
            tournament = id(),
            number = number
        );
        check!(entries.get_entry, GetEntryRequest, id = number);
        let (name, download) = call!(entries.download_entry, DownloadEntryRequest, id = number);
        match download {
            Ok(_) => answers.check_stream(name, usize::MAX, download).await,
            Err(refusal) => answers.check::<()>(name, Err(refusal)),
        }
    }
    for brain in &subject.brains {
        check!(browse.get_brain, GetBrainRequest, name = brain);
    }
    for &game in &subject.games {
        check!(results.get_game, GetGameRequest, id = game);
    }
    let (name, stream) = call!(
        results.watch_tournament,
        WatchTournamentRequest,
        tournament = id()
    );
    answers.check_stream(name, 1, stream).await;
    let (name, stream) = call!(results.list_tables, ListTablesRequest, tournament = id());
    answers.check_stream(name, usize::MAX, stream).await;
    let (name, stream) = call!(
        results.list_games,
        ListGamesRequest,
        tournament = id(),
        dialogues = true
    );
    answers.check_stream(name, usize::MAX, stream).await;

    for file in READERS_SERVICES {
        let text = repository_text(&format!("proto/matchfarm/v1/{file}.proto"));
        let declared = text
            .lines()
            .filter_map(|line| line.trim().strip_prefix("rpc ")?.split_once('('));
        for (call, _) in declared.filter(|(call, _)| !NO_READS.contains(call)) {
            assert!(
                answers.0.contains(&call.to_lowercase()),
                "{call} is not swept"
            );
        }
    }
}
