//! The clock: which time is charged to a brain, and when a late move is the farm's fault.

use std::thread::sleep;
use std::time::Duration;

use rustix::process::kill_process;
use rustix::thread::sched_getcpu;

use super::*;
use crate::harness::{Process, Signal, wait_until};

const ONE_GAME: &str = "run --game tictactoe --games 1 --slots 1";
/// How long a process is suspended. It is longer than the one second that brains get for a move.
const SUSPENSION: Duration = Duration::from_millis(1500);

#[test]
fn suspending_the_coordinator_costs_the_brains_no_time() {
    let lab = Lab::new();
    actor(&lab, "a");
    actor(&lab, "b");
    let mut coordinator = lab.coordinator();
    let _worker = lab.worker(&lab.token("worker"), "w1", 3);
    lab.ok("run --game tictactoe --time 1s/move --pace 20ms --games 60 --detach ./a ./b");
    lab.wait_for_games(1);
    coordinator.signal(Signal::STOP);
    sleep(SUSPENSION);
    coordinator.signal(Signal::CONT);
    lab.wait_for_games(60);
    expect_no_forfeit(&lab, 60);
}

#[test]
fn each_brain_gets_the_whole_start_up_time() {
    let lab = Lab::new();
    lab.script("slow", script("sleep 1.5", ""));
    lab.script("slower", script("sleep 1.6", ""));
    lab.ok(format!(
        "{ONE_GAME} --time 1s/move --startup 3s ./slow ./slower"
    ));
    expect_no_forfeit(&lab, 1);

    lab.script("asleep", script("sleep 300", ""));
    lab.ok(format!("{ONE_GAME} --startup 0.3s ./asleep builtin:random"));
    expect_forfeit(&lab, "no-start", "allowed for start-up");
}

#[test]
fn a_move_inside_the_margin_stands_and_one_past_it_loses() {
    let lab = Lab::new();
    actor(&lab, "bot");
    let run = format!("{ONE_GAME} --time 0.2s/move --margin 0.8s");
    lab.ok(format!("{run} './bot sleep=700' builtin:random"));
    expect_no_forfeit(&lab, 1);
    assert!(games(&lab)[0]["times_ms"][0].as_f64().unwrap() >= 700.0);

    lab.ok(format!("{run} './bot sleep=1300' builtin:random"));
    expect_forfeit(&lab, "time", "within");
}

/// Suspends `run` and the processes in `others`, calls `meanwhile`, and resumes them after
/// [`SUSPENSION`].
fn suspend(run: &mut Process, others: &[PathBuf], meanwhile: impl FnOnce()) {
    let signal_others = |signal| {
        for process in others {
            // The process may have ended already, if it was a `sleep`.
            let _ = kill_process(pid_of(process), signal);
        }
    };
    run.signal(Signal::STOP);
    signal_others(Signal::STOP);
    meanwhile();
    sleep(SUSPENSION);
    signal_others(Signal::CONT);
    run.signal(Signal::CONT);
}

/// Releases every brain that reaches [`PAUSE`], until the run ends.
fn let_finish(lab: &Lab, mut run: Process) {
    wait_until("the run ends", || {
        for process in brain_processes(lab) {
            let _ = fs::write(process.join("cwd/go"), "");
        }
        !run.is_running()
    });
    run.wait().expect_code(0);
}

#[test]
fn a_worker_that_is_suspended_with_or_without_its_brains_causes_no_forfeit() {
    std::thread::scope(|scope| {
        for (at_start, at_move, with_brains) in
            [("", PAUSE, false), ("", PAUSE, true), (PAUSE, "", true)]
        {
            scope.spawn(move || {
                let lab = Lab::new();
                lab.script("bot", script(at_start, at_move));
                let times = "--time 3s/move --startup 3s";
                let mut run = lab.spawn(format!("{ONE_GAME} {times} ./bot builtin:random"));
                let folder = paused_brain(&lab);
                let mut others = brain_processes(&lab);
                others.retain(|process| with_brains && status(process, "Name") != "sleep");
                suspend(&mut run, &others, || {
                    fs::write(folder.join("go"), "").unwrap();
                    sleep(SUSPENSION + SUSPENSION / 3);
                });
                let_finish(&lab, run);
                expect_no_forfeit(&lab, 1);
            });
        }
    });
}

#[test]
fn a_suspended_builtin_brain_plays_the_same_moves_without_a_forfeit() {
    let play = |is_suspended: bool| {
        let lab = Lab::new();
        let mut run = lab.spawn(
            "run --game reversi --time 1s/move --seed 1 --games 4 --slots 1 \
             builtin:mcts:playouts=30 builtin:mcts:playouts=31",
        );
        lab.wait_for_games(1);
        if is_suspended && run.is_running() {
            suspend(&mut run, &[], || {});
        }
        run.wait().expect_code(0);
        expect_no_forfeit(&lab, 4);
        Vec::from_iter(games(&lab).iter().map(|game| game["moves"].clone()))
    };
    assert_eq!(play(true), play(false));
}

/// The `run` command for a game with 300 ms a move. `how` has the arguments of `actor.c` that say
/// how it spends its first move.
fn thinker(how: &str) -> String {
    format!("{ONE_GAME} --time 0.3s/move --startup 60s './bot {how}' builtin:random")
}

#[test]
#[ignore = "needs a kernel that keeps /proc/PID/schedstat"]
fn a_brain_starved_of_cpu_by_other_programs_does_not_lose_on_time() {
    let core = sched_getcpu();
    for how in [
        "burn=150",
        "burn=120 steps=12 thread=1",
        "burn=120 steps=120 thread=1",
        "burn=120 steps=12 child=1",
        "burn=120 steps=12 pool=6",
    ] {
        let lab = Lab::new();
        let program = actor(&lab, "bot");
        let hogs = [(); 4].map(|()| {
            let mut hog = lab.program(&program);
            hog.arg("stray=1");
            start_on(core, hog)
        });
        let mut run = start_on(core, lab.command(thinker(how)));
        let is_void = |run: &Process| run.stderr().contains("matchfarm amend");
        wait_until("the game ends", || is_void(&run) || !run.is_running());
        drop(hogs);
        // On a loaded machine the retries may run out and pause the tournament, so any exit status
        // will do.
        let output = run.wait();
        assert_eq!(incidents(&lab), Vec::<Value>::new(), "{how}");
        assert!(output.stderr.contains("machine busy"), "{how}: {output}");
    }
}

#[test]
fn a_brain_that_oversleeps_or_starves_itself_of_cpu_loses_on_time() {
    let lab = Lab::new();
    actor(&lab, "bot");
    for how in [
        "burn=150 spin=7",
        "burn=150 steps=15 thread=1 spin=7",
        "burn=600 steps=60 thread=1",
        "burn=600 steps=60 child=1",
        "burn=600 steps=300 child=1 unwaited=1",
        "burn=600 steps=60 pool=6",
        "sleep=600 burn=300 steps=60 thread=1",
        "sleep=900 steps=6000 thread=1",
    ] {
        let mut run = start_on(sched_getcpu(), lab.command(thinker(how)));
        let output = run.wait().expect_code(0);
        expect_forfeit(&lab, "time", "within");
        assert!(!output.stderr.contains("machine busy"), "{how}: {output}");
    }
}
