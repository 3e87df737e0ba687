//! Tests of how checks share the slots.

use matchfarm_core::brains::brain::Source;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::WORK_PROTOCOL;
use matchfarm_proto::v1::worker_message::Kind as Said;

use super::*;
use crate::data::files::Files;
use crate::dispatch::{Connection, Now};
use crate::store::Store;

const CONNECTION: Connection = Connection { id: 1, token: 0 };

/// A dispatcher with one worker, which plays no game and ends checks only when it is told to.
struct Rig(Dispatcher);

fn builtin(name: &str) -> Brain {
    Brain::new(name, Source::Builtin("random".into()))
}

impl Rig {
    fn new(slots: u32) -> Self {
        let (store, files) = (Store::in_memory().unwrap(), Files::new("unused".into()));
        let now = Now {
            elapsed: Duration::ZERO,
            wall_ms: 0,
        };
        let mut rig = Self(Dispatcher::new(store, files, false, [0; 32], now).unwrap());
        rig.say(Said::Hello(v1::Hello {
            protocol: WORK_PROTOCOL,
            instance: "one".into(),
            name: "w1".into(),
            slots,
            ..v1::Hello::default()
        }));
        rig
    }

    fn with_tournament(mut self) -> Self {
        let brains = vec![builtin("a"), builtin("b")];
        let tournament = Tournament::new("cup", Conditions::new("tictactoe"), brains, 1);
        self.0
            .create("cup", tournament, Default::default(), None)
            .unwrap();
        self
    }

    fn say(&mut self, kind: Said) {
        let messages = vec![v1::WorkerMessage { kind: Some(kind) }];
        self.0.receive(CONNECTION, messages).unwrap();
    }

    /// Queues an upload for each of these tokens. The brain's name is the token's number.
    fn upload(&mut self, tokens: impl IntoIterator<Item = u64>) {
        for token in tokens {
            self.0
                .check_entry(StoredEntry {
                    id: 0,
                    token,
                    game: "tictactoe".into(),
                    folder: String::new(),
                    brain: builtin(&token.to_string()),
                    tournament: None,
                })
                .unwrap();
        }
    }

    /// Advances the clock, and returns the checks that are then handed out.
    fn after(&mut self, seconds: u64) -> Vec<v1::Check> {
        let elapsed = self.0.now.elapsed + Duration::from_secs(seconds);
        self.0.set_time(Now {
            elapsed,
            wall_ms: 0,
        });
        self.say(Said::Heartbeat(v1::Heartbeat::default()));
        let batches = self.0.flush().unwrap().messages.into_iter();
        let messages = batches.flat_map(|(_, messages)| messages);
        let checks = messages.filter_map(|message| match message.kind {
            Some(Kind::Check(check)) => Some(check),
            _ => None,
        });
        checks.collect()
    }

    fn end(&mut self, check: &v1::Check, outcome: Outcome) {
        let (id, outcome) = (check.id, Some(outcome));
        self.say(Said::Checked(v1::Checked { id, outcome }));
    }
}

fn report() -> Outcome {
    Outcome::Report(v1::CheckReport::default())
}

#[test]
fn entrants_get_every_slot_of_an_idle_farm_and_a_quarter_of_a_busy_one() {
    for (mut rig, expected) in [(Rig::new(8), 8), (Rig::new(8).with_tournament(), 2)] {
        rig.upload(1..=20);
        assert_eq!(rig.after(0).len(), expected);
    }
}

#[test]
fn a_single_slot_is_left_to_a_tournament_for_as_long_as_a_check_had_it() {
    let mut rig = Rig::new(1).with_tournament();
    rig.upload([1, 2]);
    let first = rig.after(0).remove(0);
    assert_eq!(rig.after(30), []);
    rig.end(&first, report());
    assert_eq!(rig.after(29), []);
    assert_eq!(rig.after(1).len(), 1);
}

#[test]
fn entrants_take_turns_however_much_each_uploads() {
    let mut rig = Rig::new(1);
    rig.upload([1, 1, 1, 2, 2, 3]);
    let mut order = String::new();
    while let Some(check) = rig.after(1).pop() {
        rig.end(&check, report());
        order += &check.brain.unwrap().name;
    }
    assert_eq!(order, "123121");
}

#[test]
fn a_check_that_is_voided_again_and_again_is_given_up() {
    let mut rig = Rig::new(1);
    let conditions = check_conditions("tictactoe".into());
    let mut answer = rig.0.check_brain(builtin("a"), conditions);
    for _ in 0..ATTEMPTS {
        assert!(answer.try_recv().is_err());
        let check = rig.after(1).remove(0);
        rig.end(&check, Outcome::Fault("the disk is full".into()));
    }
    let refusal = answer.try_recv().unwrap().unwrap_err().to_string();
    assert!(refusal.ends_with("the disk is full"), "{refusal}");
}
