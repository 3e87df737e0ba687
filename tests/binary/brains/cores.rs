//! Brains that use more cores than they declared, and the record of what each seat used.

use rustix::thread::sched_getcpu;

use super::*;
use crate::harness::wait_until;

const ONE_GAME: &str = "--games 1 --slots 1";
const WARNING: &str = "more cores than it declared (threads = 1)";

/// The `/proc` folders of all the threads of the brain `hog`.
fn hog_threads(lab: &Lab) -> Vec<PathBuf> {
    let processes = processes_named(lab, "hog").into_iter();
    let threads = processes.flat_map(|it| fs::read_dir(it.join("task")).into_iter().flatten());
    threads.flatten().map(|it| it.path()).collect()
}

fn have_one_core(threads: &[PathBuf]) -> bool {
    let mut cores = Vec::from_iter(threads.iter().map(|it| status(it, "Cpus_allowed_list")));
    cores.dedup();
    matches!(&cores[..], [one] if one.parse::<u32>().is_ok())
}

fn niceness(thread: &Path) -> Option<i32> {
    let stat = fs::read_to_string(thread.join("stat")).ok()?;
    stat.split(' ').nth(18)?.parse().ok()
}

/// A referee that asks each of two seats once.
fn write_referee(lab: &Lab) {
    lab.script(
        "referee",
        "#!/bin/sh\nread -r _; echo seats 2 2; read -r _\n\
         for seat in 1 2; do echo send $seat hello x; echo ask $seat; read -r _; read -r _; done\n\
         echo end 1 0; read -r _\n",
    );
}

/// Waits until the hog is suspended while another brain is at its [`PAUSE`], checks that it has a
/// single core, and lets the game go on.
fn expect_held(lab: &Lab) {
    let folder = paused_brain(lab);
    wait_until("the hog is suspended", || {
        let threads = hog_threads(lab);
        !threads.is_empty()
            && threads
                .iter()
                .all(|it| status(it, "State").starts_with('T'))
    });
    assert!(have_one_core(&hog_threads(lab)));
    fs::write(folder.join("go"), "").unwrap();
}

#[test]
fn a_brain_of_a_class_stays_on_its_core_and_is_suspended_off_move() {
    for user in [User::Present, User::Unprivileged] {
        let lab = Lab::new();
        fs::create_dir_all(lab.path("class/greedy")).unwrap();
        fs::rename(actor(&lab, "hog"), lab.path("class/greedy/hog")).unwrap();
        lab.write(
            "class/greedy/brain.toml",
            "command = './hog spin=4 brood=4'",
        );
        lab.script("class/honest", script("", PAUSE));
        let line = format!("\"$0\" {RUN} {ONE_GAME} --brain directory=class");
        let mut run = Process::start(&mut shell_as(&lab, user, &line), "");
        expect_held(&lab);
        run.wait().expect_code(0);
        expect_no_forfeit(&lab, 1);
    }
}

#[test]
fn a_brain_is_held_in_a_referee_game_too() {
    let lab = Lab::new();
    write_referee(&lab);
    actor(&lab, "hog");
    lab.line_brain("honest", &format!("{PAUSE}; echo ok"));
    let game = "run --game referee:file=referee --time 60s/move --startup 60s --hold-cores";
    let line = format!("\"$0\" {game} {ONE_GAME} './hog spin=4 brood=4' ./honest");
    let mut run = Process::start(&mut shell_as(&lab, User::Present, &line), "");
    expect_held(&lab);
    run.wait().expect_code(0);
    expect_no_forfeit(&lab, 1);
    let game = &games(&lab)[0];
    assert!(
        items(&game["usage"])
            .iter()
            .all(|it| it["cpu_ms"].as_f64() > Some(0.0)),
        "{game}"
    );
    assert!(lab.ok("replay 1").contains("hog (seat 1) used "));
}

#[test]
fn without_a_sandbox_a_held_brain_is_moved_back_and_gets_a_lower_priority() {
    let lab = Lab::new();
    actor(&lab, "hog");
    let brains = "'./hog brood=4 sleep=60000' builtin:random";
    let line = format!("{RUN} {ONE_GAME} --hold-cores --sandbox off {brains}");
    let _run = Process::start(&mut lab.command(line), "");
    wait_until("its children have broken out and are back", || {
        let threads = hog_threads(&lab);
        // Each asks for every core before it takes its own session.
        let has_session = |it: &&PathBuf| status(it, "NSsid") == status(it, "NSpid");
        threads.iter().filter(has_session).count() == 5
            && have_one_core(&threads)
            && threads.iter().all(|it| niceness(it) >= Some(6))
    });
}

#[test]
fn a_held_brain_that_resumes_itself_gets_the_lowest_priority() {
    let lab = Lab::new();
    actor(&lab, "hog");
    lab.script("honest", script("", PAUSE));
    let line = format!("{RUN} {ONE_GAME} --hold-cores './hog spin=1 wake=20' ./honest");
    let mut run = Process::start(&mut lab.command(line), "");
    let folder = paused_brain(&lab);
    wait_until("the hog comes last", || {
        let threads = hog_threads(&lab);
        !threads.is_empty() && threads.iter().all(|it| niceness(it) == Some(19))
    });
    fs::write(folder.join("go"), "").unwrap();
    run.wait().expect_code(0);
    expect_no_forfeit(&lab, 1);
}

#[test]
fn starting_while_another_seat_is_asked_is_not_thinking_off_move() {
    let lab = Lab::new();
    write_referee(&lab);
    actor(&lab, "a");
    actor(&lab, "b");
    let game = "run --game referee:file=referee --time 60s/move --startup 60s";
    let output = lab.run(format!("{game} {ONE_GAME} './a warm=1600' './b warm=1200'"));
    expect_no_forfeit(&lab, 1);
    assert!(!output.stderr.contains("more CPU time"), "{output}");
}

#[test]
fn only_a_class_is_held_unless_the_organiser_says_otherwise() {
    let lab = Lab::new();
    for name in ["class/a", "class/b"] {
        lab.script(name, script("", ":"));
    }
    for (brains, expected) in [
        ("--brain directory=class", true),
        ("--brain directory=class --hold-cores=false", false),
        ("class/a class/b", false),
    ] {
        lab.ok(format!("{RUN} {ONE_GAME} {brains}"));
        let shown = lab.ok("show --toml");
        assert_eq!(
            shown.contains("hold_cores = true"),
            expected,
            "{brains}: {shown}"
        );
    }
}

#[test]
#[ignore = "needs a kernel that keeps /proc/PID/schedstat"]
fn what_an_opponent_takes_neither_forfeits_nor_voids_a_game() {
    let lab = Lab::new();
    actor(&lab, "hog");
    actor(&lab, "honest");
    for how in ["burn=150", "burn=120 steps=12 thread=1"] {
        let time = "--time 0.3s/move --startup 60s";
        let brains = format!("'./hog brood=8' './honest {how}'");
        let command = lab.command(format!("run --game tictactoe {ONE_GAME} {time} {brains}"));
        let output = start_on(sched_getcpu(), command).wait().expect_code(0);
        expect_no_forfeit(&lab, 1);
        assert!(
            !output.stderr.contains("honest was late"),
            "{how}: {output}"
        );
        assert!(output.stderr.contains(WARNING), "{how}: {output}");
    }
}

#[test]
#[ignore = "needs a kernel that keeps /proc/PID/schedstat"]
fn nor_does_what_a_brain_in_another_slot_takes() {
    let lab = Lab::new();
    actor(&lab, "hog");
    actor(&lab, "honest");
    let _coordinator = lab.coordinator();
    let _worker = start_on(sched_getcpu(), lab.command("worker --slots 2"));
    let hog = "'./hog brood=8 sleep=60000' builtin:random";
    lab.ok(format!("{RUN} --detach --games 1 {hog}"));
    wait_until("the hog runs", || hog_threads(&lab).len() == 9);
    let game = "run --game tictactoe --games 1 --time 0.3s/move --startup 60s";
    let output = lab.run(format!("{game} './honest burn=150' builtin:random"));
    let output = output.expect_code(0);
    assert!(!output.stderr.contains("was late"), "{output}");
    let played = lab.json("games 2");
    assert_eq!(played[0]["reason"], "rules", "{played}");
}

#[test]
fn check_warns_of_more_busy_threads_than_were_declared() {
    let lab = Lab::new();
    actor(&lab, "bot");
    let warnings = |flags: &str, how: &str| {
        let check = "check --game tictactoe --time 60s/move --startup 60s";
        lab.json(format!("{check} {flags} './bot sleep=400 {how}'"))["warnings"].to_string()
    };
    assert!(warnings("", "spin=8").contains(WARNING));
    assert!(!warnings("", "burn=300 fork=8").contains("more cores"));
    assert!(!warnings("--threads 2", "spin=1 burn=300").contains("more cores"));
}

#[test]
fn a_brain_that_is_late_while_it_computes_is_not_told_to_flush() {
    let lab = Lab::new();
    actor(&lab, "bot");
    lab.ok(format!(
        "{RUN} {ONE_GAME} --time 50ms/move './bot burn=60000' builtin:random"
    ));
    expect_forfeit(&lab, "time", "it was still computing");
    let report = lab.run("check --game tictactoe --time 50ms/move './bot burn=60000'");
    let report = report.expect_stdout("make it think for less long");
    assert!(!report.stdout.contains("flush"), "{report}");
}

#[test]
fn each_game_has_its_own_cpu_time_and_memory() {
    let lab = Lab::new();
    actor(&lab, "bot");
    lab.ok(format!(
        "{RUN} --games 2 --slots 1 './bot burn=200 child=1 fat=30' builtin:random"
    ));
    let games = games(&lab);
    // It burns only in its first game, and changes seats for the second.
    let [first, second] = [0, 1].map(|game| &games[game]["usage"][game]);
    assert!(first["cpu_ms"].as_f64() >= Some(180.0), "{first}");
    assert!(
        second["cpu_ms"].as_f64().is_some_and(|ms| ms < 100.0),
        "{second}"
    );
    for seat in [first, second] {
        let bytes = seat["peak_memory_bytes"].as_u64().unwrap();
        assert!((30 << 20..80 << 20).contains(&bytes), "{seat}");
    }
    assert_eq!(games[0]["usage"][1]["cpu_ms"], Value::Null);
    assert!(lab.ok("replay 1").contains(" of CPU time and "));

    let other = Lab::new();
    let export = lab.ok("export --format jsonl");
    other.run_with_input("import -", &export).expect_code(0);
    let imported = other.json("games");
    assert!(items(&imported).iter().any(|it| it["usage"][0] == *first));
}
