//! Cut network links and a full disk, simulated in namespaces that each test creates.

use std::process::Command;

use serde_json::Value;

use super::dial_in::HOLDS;
use super::stable_fields;
use crate::harness::{Lab, MATCHFARM, Output, Process, Words, find_program, items, wait_until};

const TOURNAMENT: &str = "--game tictactoe --games 60 --seed 3 builtin:random builtin:greedy";

/// A network namespace. It ends with its last process, so nothing is left behind.
struct Machine<'a> {
    lab: &'a Lab,
    holder: Process,
}

impl<'a> Machine<'a> {
    fn new(lab: &'a Lab) -> Self {
        let mut unshare = lab.program(find_program("unshare"));
        let mut holder = Process::start(
            unshare.args(["--net", "sh", "-c", "echo ready >&2; exec sleep 600"]),
            "",
        );
        holder.wait_for_stderr("ready");
        let machine = Self { lab, holder };
        machine.ip("link set lo up");
        machine
    }

    fn pid(&self) -> String {
        self.holder.pid().as_raw_nonzero().to_string()
    }

    fn command(&self, program: &str, args: impl Words) -> Command {
        let mut command = self.lab.program(find_program("nsenter"));
        command
            .args(["--net", "--target", &self.pid(), program])
            .args(args.words());
        command
    }

    fn ip(&self, args: impl Words) {
        Process::start(
            &mut self.command(find_program("ip").to_str().unwrap(), args),
            "",
        )
        .wait()
        .expect_code(0);
    }

    fn spawn(&self, args: impl Words) -> Process {
        Process::start(&mut self.command(MATCHFARM, args), "")
    }

    fn run(&self, args: impl Words) -> Output {
        self.spawn(args).wait().expect_code(0)
    }

    fn worker(&self, name: &str) -> Value {
        let workers = self.run("workers --json").json();
        items(&workers)
            .iter()
            .find(|worker| worker["name"] == name)
            .cloned()
            .unwrap_or_default()
    }
}

#[test]
#[ignore = "needs root, iproute2 and grpcurl"]
fn a_link_is_cut_and_healed_between_machines_that_speak_tls() {
    let lab = Lab::new();
    let [server, near, far] = [(); 3].map(|()| Machine::new(&lab));
    server.ip("link add switch type bridge");
    server.ip("address add 10.77.0.1/24 dev switch");
    server.ip("link set switch up");
    for (number, name, machine) in [(2, "near", &near), (3, "far", &far)] {
        server.ip(format!(
            "link add {name} type veth peer name eth0 netns {}",
            machine.pid()
        ));
        server.ip(format!("link set {name} master switch up"));
        machine.ip(format!("address add 10.77.0.{number}/24 dev eth0"));
        machine.ip("link set eth0 up");
    }
    let mut coordinator = server.spawn("coordinator --listen 10.77.0.1:7700");
    coordinator.listening_address();
    let url = server
        .run("token create --role worker")
        .stdout
        .trim()
        .to_owned();
    assert!(
        url.contains("@10.77.0.1:7700/"),
        "the URL must name a certificate"
    );

    let (unpinned, _) = url.rsplit_once('/').unwrap();
    near.spawn(["worker", "--coordinator", unpinned])
        .wait()
        .expect_code(1)
        .expect_stderr("unencrypted");
    // Without TLS the health check is answered, but a token is refused.
    let grpcurl = |flags: &[&str], method| {
        let program = find_program("grpcurl");
        let args = [flags, &["10.77.0.1:7700", method]].concat();
        Process::start(&mut near.command(program.to_str().unwrap(), args), "").wait()
    };
    grpcurl(&["-plaintext"], "grpc.health.v1.Health/Check").expect_stdout("\"SERVING\"");
    let viewer = server.run("token create --role viewer").stdout;
    let viewer: matchfarm_proto::JoinUrl = viewer.parse().unwrap();
    let header = format!("authorization: Bearer {}", viewer.token);
    let method = "matchfarm.v1.ResultService/ListWorkers";
    grpcurl(&["-plaintext", "-H", &header], method).expect_stderr("without TLS");
    grpcurl(&["-insecure", "-H", &header], method).expect_code(0);

    let join = |machine: &Machine<'_>, name| {
        machine.spawn(["worker", "--coordinator", &url, "--name", name, "--slots=1"])
    };
    let _far_worker = join(&far, "far");
    server.run(format!("run --detach --pace 40ms {TOURNAMENT}"));
    wait_until("far is playing", || {
        server.worker("far")["games"].as_u64() > Some(0)
    });
    server.ip("link set far nomaster");
    wait_until("far is lost", || server.worker("far")["state"] == "lost");
    let before = server.worker("far")["games"].as_u64();
    let _near_worker = join(&near, "near");
    wait_until("near is playing", || {
        server.worker("near")["games"].as_u64() > Some(0)
    });
    server.run("pause 1");
    server.ip("link set far master switch");
    wait_until("far is back", || server.worker("far")["state"] == "online");
    server.run("resume 1");
    assert_eq!(server.run("watch --json").json()["state"], "finished");
    assert!(server.worker("far")["games"].as_u64() > before);

    let calm = Lab::new();
    calm.ok(format!("run {TOURNAMENT}"));
    let games = server.run("export --format jsonl").json_lines();
    assert_eq!(stable_fields(&games), stable_fields(&super::export(&calm)));
}

#[test]
#[ignore = "needs root, and iproute2"]
fn a_laptop_that_can_only_dial_out_plays_and_loses_one_game_to_a_cut_link() {
    let lab = Lab::new();
    let [server, laptop] = [(); 2].map(|()| Machine::new(&lab));
    server.ip(format!(
        "link add wire type veth peer name eth0 netns {}",
        laptop.pid()
    ));
    server.ip("address add 10.77.0.1/24 dev wire");
    server.ip("link set wire up");
    laptop.ip("address add 10.77.0.2/24 dev eth0");
    laptop.ip("link set eth0 up");
    laptop.ip("link set lo down");
    // The laptop can send only to the coordinator's port, so it can answer no connection.
    laptop.ip("rule add priority 1 ipproto tcp dport 7700 lookup main");
    laptop.ip("rule add priority 2 iif lo ipproto tcp prohibit");
    let mut coordinator = server.spawn("coordinator --listen 10.77.0.1:7700 --slots 1");
    coordinator.listening_address();
    let url = server.run("token create --role entrant --name ann").stdout;
    let url = url.trim();
    lab.shell_brain("bot", HOLDS);
    let connect = |url: &str| laptop.spawn(format!("connect {url} --game tictactoe -- ./bot"));
    let (unpinned, _) = url.rsplit_once('/').unwrap();
    connect(unpinned)
        .wait()
        .expect_code(1)
        .expect_stderr("unencrypted");

    let mut process = connect(url);
    process.wait_for_stderr("Waiting for games");
    let sockets = lab.read(format!("/proc/{}/net/tcp", laptop.pid()));
    let is_listening = |line: &str| line.split_whitespace().nth(3) == Some("0A");
    assert!(!sockets.lines().any(is_listening), "{sockets}");
    lab.write("hold", "");
    lab.write(
        "cup.toml",
        "[[brain]]\nentrants = true\n[[brain]]\nbuiltin = 'random'",
    );
    server.run("run cup.toml --detach --game tictactoe --games 4 --time 5s/move");
    wait_until("the brain is on move", || lab.path("holding").exists());
    server.ip("link set wire down");
    std::fs::remove_file(lab.path("hold")).unwrap();
    wait_until("the tournament waits for ann", || {
        server.run("status").stdout.contains("must dial in")
    });
    server.ip("link set wire up");
    let document = server.run("watch --json").json();
    assert_eq!(document["games_played"], 4);
    let mut rows = items(&document["standings"]).iter();
    assert_eq!(
        rows.find(|row| row["brain"] == "ann").unwrap()["forfeits"],
        1
    );
}

#[test]
#[ignore = "needs root"]
fn a_local_run_waits_on_a_full_disk_and_can_be_killed_there() {
    let lab = Lab::new();
    std::fs::create_dir(lab.data()).unwrap();
    let mount = r#"mount -t tmpfs -o size=16m,mode=700 tmpfs "$MATCHFARM_DATA""#;
    let script = format!("{mount} && echo ready >&2 && exec sleep 600");
    let mut unshare = lab.program(find_program("unshare"));
    let mut holder = Process::start(unshare.args(["--mount", "sh", "-c", &script]), "");
    holder.wait_for_stderr("ready");
    let pid = holder.pid().as_raw_nonzero().to_string();
    let spawn = |args: &str| {
        let mut command = lab.program(find_program("nsenter"));
        command.args(["--mount", "--wd", "--target", &pid, MATCHFARM]);
        Process::start(command.args(args.words()), "")
    };
    let ballast = format!("/proc/{pid}/root{}/ballast", lab.data().display());

    let gate = lab.gated_brain("gated", 2);
    let mut run = spawn(
        "run --game tictactoe --games 200 --time 170s/move --slots 1 --sandbox off \
         ./gated builtin:random",
    );
    wait_until("two games are stored", || {
        let standings = spawn("standings --json").wait();
        standings.code == Some(0) && standings.json()["games_played"] == 2
    });
    std::fs::write(&ballast, vec![0; 16 << 20]).unwrap_err();
    gate.open();
    run.wait_for_stderr("cannot store anything");
    run.kill();
    spawn("status").wait().expect_code(0);

    std::fs::remove_file(&ballast).unwrap();
    spawn("resume 1 --sandbox off").wait().expect_code(0);
    let games = spawn("export --format jsonl").wait().json_lines();
    assert_eq!(games.len(), 200);
    assert!(games.iter().all(|game| game["reason"] == "rules"));
}

#[test]
#[ignore = "needs root, and iproute2"]
fn beyond_loopback_the_dashboard_takes_no_token_without_tls() {
    let lab = Lab::new();
    let server = Machine::new(&lab);
    server.ip("address add 10.77.0.1/32 dev lo");
    let mut coordinator = server.spawn("coordinator --web 0.0.0.0:7780 --advertise 10.77.0.1");
    coordinator.listening_address();
    let link = server.run("token create --role admin --link").stdout;
    let path = link.trim().strip_prefix("https://10.77.0.1:7780").unwrap();
    let script = r#"exec 3<>/dev/tcp/$0/7780
        printf 'GET %s HTTP/1.0\r\nhost: localhost\r\n%b\r\n' "$1" "$2" >&3; cat <&3"#;
    for (host, path, header, status) in [
        ("10.77.0.1", "/sign-in", "", "200"),
        ("10.77.0.1", path, "", "403"),
        ("10.77.0.1", path, r"x-forwarded-proto: https\r\n", "403"),
        ("127.0.0.1", path, "", "303"),
    ] {
        let mut bash = server.command("bash", ["-c", script, host, path, header]);
        let reply = Process::start(&mut bash, "").wait();
        reply.expect_stdout(&format!("HTTP/1.0 {status}"));
    }
}
