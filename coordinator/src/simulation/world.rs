//! One run: the coordinator, the machines, the mishaps, and the invariants that hold throughout.

use std::collections::BTreeSet;
use std::time::Duration;

use matchfarm_core::random::{SeededRng, derive_seed};
use matchfarm_core::tournament::{Tournament, formats};
use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::{TournamentState, v1};
use strum::VariantArray;

use super::machine::Machine;
use super::network::Pipe;
use super::scenario::{self, LISTENERS};
use super::{league_cases, tuning};
use crate::data::files::Files;
use crate::dispatch::{Dispatcher, DrawJob, Now};
use crate::store::{Store, TournamentId};

const STEP: Duration = Duration::from_millis(250);
/// Mishaps happen only during this period. The tournaments must end by `DEADLINE`.
const ROUGH_PERIOD: Duration = Duration::from_secs(60);
const DEADLINE: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub(crate) enum Mishap {
    CoordinatorCrash,
    FailedCommit,
    CutConnection,
    StalledConnection,
    RepeatedReport,
    WorkerKilled,
    WorkerFrozen,
    WorkerDrains,
    MachineFault,
    RefereeFault,
    Pause,
    GameVoided,
}

pub(crate) struct Ending {
    /// For each tournament, its games and tables, and its values if it is a tune.
    pub results: Vec<(Vec<String>, Option<Vec<f64>>)>,
    pub mishaps: BTreeSet<Mishap>,
}

pub(crate) struct World {
    rng: SeededRng,
    is_rough: bool,
    now: Duration,
    dispatcher: Option<Dispatcher>,
    /// While the coordinator is down: its database, and when it starts again.
    downtime: Option<(Store, Duration)>,
    draws: Vec<DrawJob>,
    tournaments: Vec<TournamentId>,
    /// It is stopped once it is idle after the rough period. Its results depend on their order.
    league: Option<TournamentId>,
    machines: Vec<Machine>,
    pipes: Vec<Pipe>,
    /// Each voided game, and when it was voided.
    voided: Vec<(v1::StoredGame, Duration)>,
    mishaps: BTreeSet<Mishap>,
    /// The tournament, games played and attempt of every state that has been checked already.
    checked: BTreeSet<(TournamentId, u64, u32)>,
}

impl World {
    pub(crate) fn new(seed: u64, is_rough: bool) -> Self {
        Self::of(seed, is_rough, scenario::tournaments(seed))
    }

    pub(crate) fn of(seed: u64, is_rough: bool, tournaments: Vec<Tournament>) -> Self {
        let mut rng = SeededRng::new(derive_seed(seed, "world", &[is_rough.into()]));
        let size = if is_rough { 1 + rng.below(3) } else { 1 };
        let mut world = Self {
            machines: (0..size)
                .map(|name| Machine::new(name, name as u64, &mut rng))
                .collect(),
            rng,
            is_rough,
            now: Duration::from_secs(1),
            dispatcher: None,
            downtime: None,
            draws: Vec::new(),
            tournaments: Vec::new(),
            league: None,
            pipes: Vec::new(),
            voided: Vec::new(),
            mishaps: BTreeSet::new(),
            checked: BTreeSet::new(),
        };
        let mut dispatcher = world.boot(Store::in_memory().unwrap());
        for tournament in tournaments {
            let is_league = formats::is_league(&tournament.format);
            let extras = tuning::extras(&tournament);
            let id = dispatcher
                .create(&tournament.name.clone(), tournament, extras, None)
                .unwrap();
            match is_league {
                true => world.league = Some(id),
                false => world.tournaments.push(id),
            }
        }
        world.draws = dispatcher.flush().unwrap().draws;
        world.dispatcher = Some(dispatcher);
        world
    }

    fn time(&self) -> Now {
        Now {
            elapsed: self.now,
            wall_ms: self.now.as_millis() as i64,
        }
    }

    fn boot(&mut self, store: Store) -> Dispatcher {
        let entropy = [(); 32].map(|()| self.rng.below(256) as u8);
        Dispatcher::new(
            store,
            Files::new("unused".into()),
            false,
            entropy,
            self.time(),
        )
        .unwrap()
    }

    fn later(&mut self, most_seconds: usize) -> Duration {
        self.now + Duration::from_millis(self.rng.below(most_seconds * 1000) as u64)
    }

    pub(crate) fn run(mut self) -> Ending {
        while !self.is_over() {
            assert!(self.now < DEADLINE, "the tournaments never end");
            self.now += STEP;
            let strikes = self.is_rough && self.now < ROUGH_PERIOD && self.rng.below(8) == 0;
            let mishap = self.rng.pick(Mishap::VARIANTS).copied().filter(|_| strikes);
            self.step_machines(mishap);
            self.step_coordinator(mishap);
            self.check_capacities();
        }
        let dispatcher = self.dispatcher.unwrap();
        let store = dispatcher.store();
        for (voided, when) in &self.voided {
            let games = scenario::games(store, voided.tournament_id);
            for game in games.iter().filter(|game| game.key == voided.key) {
                let answered = store.answers(game.id).unwrap().pop().map(|it| it.took_us);
                let moved = || game.played.as_ref().unwrap().times_us[0];
                let began = Duration::from_millis(answered.unwrap_or_else(moved));
                assert!(
                    began >= *when,
                    "a report from before the correction was stored"
                );
            }
        }
        Ending {
            results: self
                .tournaments
                .iter()
                .map(|&id| (scenario::results(store, id), tuning::check(store, id)))
                .collect(),
            mishaps: self.mishaps,
        }
    }

    /// Every tournament is finished, and neither side holds anything.
    fn is_over(&self) -> bool {
        self.dispatcher.as_ref().is_some_and(|dispatcher| {
            self.machines
                .iter()
                .all(|machine| machine.ledger.is_empty())
                && dispatcher.is_at_rest()
                && dispatcher
                    .store()
                    .tournaments_in(TournamentState::Finished)
                    .unwrap()
                    == self.tournaments
        })
    }

    fn step_machines(&mut self, mishap: Option<Mishap>) {
        let victim = self.rng.below(self.machines.len());
        if let Some(mishap) = mishap
            && self.strike_machine(victim, mishap).is_some()
        {
            self.mishaps.insert(mishap);
        }
        for (name, machine) in self.machines.iter_mut().enumerate() {
            if machine.has_exited {
                *machine = Machine::new(
                    name,
                    self.now.as_millis() as u64 + name as u64,
                    &mut self.rng,
                );
            }
            if self.now >= machine.frozen_until {
                machine.step(
                    self.now,
                    &mut self.pipes,
                    self.dispatcher.is_some(),
                    &mut self.rng,
                );
            }
        }
    }

    fn strike_machine(&mut self, victim: usize, mishap: Mishap) -> Option<()> {
        let (now, soon, late) = (self.now, self.later(3), self.later(25));
        let machine = &mut self.machines[victim];
        let pipe = machine.pipe().map(|pipe| &mut self.pipes[pipe]);
        match mishap {
            Mishap::CutConnection => {
                // The coordinator's end may look alive long after the worker has dialled again.
                let pipe = pipe?;
                pipe.down.cut(soon);
                pipe.up.cut(late);
            }
            Mishap::StalledConnection => {
                let pipe = pipe?;
                pipe.down.stall(late);
                if self.rng.below(2) == 0 {
                    pipe.up.stall(late);
                }
            }
            Mishap::RepeatedReport => pipe?
                .up
                .send(now, vec![self.rng.pick(&machine.reported)?.clone()]),
            Mishap::WorkerKilled => {
                machine.has_exited = true;
                pipe?.up.cut(soon);
            }
            Mishap::WorkerFrozen => machine.frozen_until = late,
            Mishap::WorkerDrains if self.rng.below(2) == 0 => machine.ledger.drain(),
            Mishap::WorkerDrains => machine.ledger.hand_back(),
            Mishap::MachineFault => machine.spoils_next_game = true,
            Mishap::RefereeFault if machine.runs_a_referee() => machine.referee_fails_next = true,
            _ => return None,
        }
        Some(())
    }

    fn step_coordinator(&mut self, mishap: Option<Mishap>) {
        if let Some((store, _)) = self.downtime.take_if(|(_, until)| *until <= self.now) {
            self.dispatcher = Some(self.boot(store));
        }
        let Some(mut dispatcher) = self.dispatcher.take() else {
            return;
        };
        dispatcher.set_time(self.time());
        self.deliver(&mut dispatcher);
        self.organise(&mut dispatcher, mishap);
        match mishap {
            Some(Mishap::CoordinatorCrash) => {
                self.hang_up_on_all();
                self.draws.clear();
                self.downtime = Some((dispatcher.crash(), self.later(15)));
                self.mishaps.extend(mishap);
                return;
            }
            Some(Mishap::FailedCommit) => {
                self.hang_up_on_all();
                dispatcher.recover().unwrap();
                self.mishaps.extend(mishap);
            }
            _ => {}
        }
        let output = dispatcher.flush().unwrap();
        if self.is_rough {
            self.check_counts(dispatcher.store());
        }
        self.draws.extend(output.draws);
        for (connection, messages) in output.messages {
            let arrival = self.later(1);
            self.pipes[connection.id as usize]
                .down
                .send(arrival, messages);
        }
        for (connection, _) in output.hang_ups {
            let pipe = &mut self.pipes[connection.id as usize];
            pipe.is_served = false;
            pipe.down.end(self.now);
        }
        self.dispatcher = Some(dispatcher);
    }

    fn deliver(&mut self, dispatcher: &mut Dispatcher) {
        let mut served: Vec<&mut Pipe> = self
            .pipes
            .iter_mut()
            .filter(|pipe| pipe.is_served)
            .collect();
        self.rng.shuffle(&mut served);
        for pipe in served {
            while pipe.is_served
                && let Some(item) = pipe.up.receive(self.now)
            {
                pipe.is_served = item.is_some();
                match item {
                    Some(messages) => dispatcher.receive(pipe.connection, messages).unwrap(),
                    None => {
                        dispatcher.disconnected(pipe.connection);
                        pipe.down.end(self.now);
                    }
                }
            }
        }
        for job in self.draws.extract_if(.., |_| self.rng.below(2) == 0) {
            dispatcher.take_draw(job.run()).unwrap();
        }
    }

    /// What the organiser does: pause, resume whatever is paused, and void a game.
    fn organise(&mut self, dispatcher: &mut Dispatcher, mishap: Option<Mishap>) {
        let is_open = |&id: &_| !dispatcher.store().header(id).unwrap().state.has_ended();
        let league = self.league.filter(is_open);
        if let Some(id) = league {
            if self.now < ROUGH_PERIOD && self.rng.below(25) == 0 {
                league_cases::enter(dispatcher, id, &format!("brain{}", self.rng.below(5)));
            } else if self.now > 2 * ROUGH_PERIOD && league_cases::is_idle(dispatcher.store(), id) {
                dispatcher.stop(&id.to_string()).unwrap();
                return;
            }
        }
        let all = Vec::from_iter(self.tournaments.iter().copied().chain(league));
        let Some(&id) = self.rng.pick(&all) else {
            return;
        };
        match mishap {
            Some(Mishap::Pause) => self
                .mishaps
                .extend(dispatcher.pause(&id.to_string()).ok().and(mishap)),
            Some(Mishap::GameVoided) => {
                if let Some(game) = self.rng.pick(&scenario::games(dispatcher.store(), id)) {
                    dispatcher
                        .correct(
                            "",
                            Correction::VoidGame(game.id),
                            None,
                            scenario::organiser(),
                        )
                        .unwrap();
                    self.voided.push((game.clone(), self.now));
                    self.mishaps.extend(mishap);
                }
            }
            _ if self.is_rough && self.rng.below(10) == 0 => {
                assert_eq!(dispatcher.resume(&id.to_string()).unwrap(), id)
            }
            _ => {}
        }
    }

    /// Some workers see their connection end at once. Others notice only the silence.
    fn hang_up_on_all(&mut self) {
        for pipe in self.pipes.iter_mut().filter(|pipe| pipe.is_served) {
            pipe.is_served = false;
            if self.rng.below(2) == 0 {
                pipe.down.cut(self.now);
            }
        }
    }

    fn check_counts(&mut self, store: &Store) {
        for &id in self.tournaments.iter().chain(&self.league) {
            let header = store.header(id).unwrap();
            if (self.checked).insert((id, header.games_played, header.attempt)) {
                match header.is_league() {
                    true => league_cases::check_counts(store, id),
                    false => scenario::check_counts(store, id),
                }
                tuning::check(store, id);
            }
        }
    }

    /// Checks that no TCP brain has too many connections. Frozen workers are left out, since they
    /// cannot close theirs.
    fn check_capacities(&self) {
        let awake = self
            .machines
            .iter()
            .filter(|machine| machine.frozen_until <= self.now && !machine.has_exited);
        let open: Vec<&str> = awake.flat_map(Machine::connections).collect();
        for (address, capacity) in LISTENERS {
            let count = open.iter().filter(|open| **open == address).count() as u32;
            assert!(
                count <= capacity,
                "{address} has {count} connections at {:?}",
                self.now
            );
        }
    }
}
