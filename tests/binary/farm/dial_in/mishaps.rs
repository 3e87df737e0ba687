//! Whose fault it is when a dialled-in brain's game breaks, and waiting for one that is absent.

use super::{Laptop, PATIENT, start_cup, wait_for_lines, wait_for_row};
use crate::farm::{expect_clean_finish, export};
use crate::harness::{Lab, Signal, wait_until};

fn wait_until_awaited(farm: &Lab, brain: &str) {
    let text = format!("brain {brain:?} must dial in");
    wait_until("the tournament says whom it waits for", || {
        farm.ok("status").contains(&text)
    });
}

#[test]
fn a_dropped_connection_forfeits_that_game_alone() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    let ann = Laptop::new(&farm, "ann");
    let mut process = ann.connect("--game tictactoe");
    ann.hold();
    start_cup(&farm, &format!("{PATIENT} --games 4"));
    ann.wait_until_holding();
    process.kill();
    wait_until_awaited(&farm, "ann");
    assert_eq!(export(&farm).len(), 1);

    ann.release();
    let process = ann.connect("--game tictactoe");
    let document = farm.json("watch");
    assert_eq!(document["games_played"], 4);
    assert_eq!(wait_for_row(&farm, "ann", |_| true)["forfeits"], 1);
    assert!(
        !document["warnings"].to_string().contains("void"),
        "{document}"
    );
    wait_for_lines(&process, "game ", 4);
    let dropped = "(crash): the connection to its entrant's machine was dropped";
    assert!(process.stdout().contains(dropped), "{}", process.stdout());
}

#[test]
fn a_coordinator_that_is_killed_or_stopped_costs_no_game() {
    let farm = Lab::new();
    let mut coordinator = farm.coordinator();
    let _worker = farm.worker(&farm.token("worker"), "w", 1);
    let ann = Laptop::new(&farm, "ann");
    let mut process = ann.connect("--game tictactoe");
    ann.hold();
    start_cup(&farm, PATIENT);
    for signal in [Signal::KILL, Signal::TERM] {
        ann.wait_until_holding();
        coordinator.signal(signal);
        coordinator.wait();
        // The brain would make the file again if its process were left running.
        wait_until("the brain has ended", || {
            let _ = std::fs::remove_file(ann.lab.path("holding"));
            let _ = farm.run("status");
            !ann.lab.path("holding").exists()
        });
        coordinator.restart();
    }
    ann.wait_until_holding();
    ann.release();
    expect_clean_finish(&farm, 2);
    process.wait_for_stderr("Connected again");
    wait_for_lines(&process, "game ", 2);
    assert_eq!(process.stdout().matches("ann passed").count(), 1);
}

#[test]
fn a_tournament_waits_only_so_long_and_says_if_the_program_has_changed() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    let ann = Laptop::new(&farm, "ann");
    ann.connect("--game tictactoe").kill();
    start_cup(&farm, &format!("{PATIENT} --dial-in-wait 1s"));
    assert_eq!(farm.json("watch")["state"], "finished");
    assert!(
        export(&farm)
            .iter()
            .all(|game| game["reason"] == "no-start")
    );
    farm.run("incidents")
        .expect_stdout("the tournament has waited 1s");

    start_cup(&farm, PATIENT);
    wait_until_awaited(&farm, "ann");
    ann.lab.shell_brain("bot", "true");
    let process = ann.connect("--game tictactoe");
    assert!(
        process
            .stderr()
            .contains("took an earlier program of yours")
    );
    expect_clean_finish(&farm, 2);
    farm.run("standings")
        .expect_stderr("ann dialled in with another program");
}

#[test]
fn the_first_interrupt_lets_the_game_finish() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    let ann = Laptop::new(&farm, "ann");
    let mut process = ann.connect("--game tictactoe");
    ann.hold();
    start_cup(&farm, &format!("{PATIENT} --games 1000"));
    ann.wait_until_holding();
    process.signal(Signal::INT);
    process.wait_for_stderr("Finishing the game in play");
    ann.release();
    process.wait().expect_code(0);
    wait_until_awaited(&farm, "ann");
    let games = export(&farm);
    assert!(!games.is_empty() && games.iter().all(|game| game["reason"] == "rules"));
}

#[test]
fn a_stalled_coordinator_makes_a_game_void_and_a_slow_brain_loses_on_time() {
    let farm = Lab::new();
    let mut coordinator = farm.coordinator();
    let _worker = farm.worker(&farm.token("worker"), "w", 1);
    let ann = Laptop::new(&farm, "ann");
    let process = ann.connect("--game tictactoe");
    ann.hold();
    start_cup(&farm, "--time 3s/move --startup 170s");
    ann.wait_until_holding();
    coordinator.signal(Signal::STOP);
    ann.release();
    // The stall itself is what is tested, and it must outlast the move's time.
    std::thread::sleep(std::time::Duration::from_secs(4));
    coordinator.signal(Signal::CONT);
    expect_clean_finish(&farm, 2);
    farm.run("standings")
        .expect_stderr("the coordinator held its lines up");

    ann.hold();
    start_cup(&farm, "--time 100ms/move --startup 170s");
    assert_eq!(farm.json("watch")["state"], "finished");
    assert!(export(&farm).iter().all(|game| game["reason"] == "time"));
    wait_for_lines(&process, "game ", 4);
}
