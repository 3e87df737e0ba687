//! A slot's referee and brains, from a job to its report. Both stay for the tournament's next game.

use std::sync::Arc;
use std::time::Instant;

use matchfarm_core::referee::program::protocol::{Ask, Extent};
use matchfarm_core::referee::program::{self, Observer, RefereeGame, Setup};
use matchfarm_core::referee::{Conditions, Void};
use matchfarm_core::rules::capabilities::RefereeSpec;
use matchfarm_core::rules::game::Game;
use matchfarm_proto::v1;

use super::backend::{ProbeError, Starter};
use super::brains::LocalBrains;
use super::running::RunningReferee;
use crate::abort::Abort;
use crate::clock::QUICK_MOVE;
use crate::os::{self, TreeHandle};
use crate::play::host::Host;
use crate::play::job::{self, Job, SeatReport, Voided};
use crate::play::pinning::Pinning;

/// After so many answers, the slot decides again whether to keep the game on one core.
const PINNING_RUN: u32 = 64;

pub(in crate::play) struct Table {
    host: Arc<Host>,
    tournament: String,
    conditions: Arc<Conditions>,
    referee: Option<RunningReferee>,
    brains: LocalBrains,
    pace: PaceOfPlay,
}

/// Pins the slot while answers come very quickly. A run of answers may span several games, and a
/// long game has many runs, since its brains may be new.
struct PaceOfPlay {
    pinning: Pinning,
    run_began: Instant,
    answers: u32,
}

/// Notes what the report needs of a game, and passes its progress on.
struct Watch<'a> {
    observer: &'a mut dyn Observer,
    pace: &'a mut PaceOfPlay,
    /// The game's processes, if they may be pinned.
    trees: Option<Vec<TreeHandle>>,
    seats_at_once: usize,
    notices: Vec<String>,
}

impl Observer for Watch<'_> {
    fn before_ask(&mut self, so_far: &RefereeGame, ask: &Ask) -> Result<(), String> {
        if ask.extent != Extent::Lines(0) {
            self.seats_at_once = self.seats_at_once.max(ask.seats.len());
        }
        let pace = &mut *self.pace;
        if pace.answers >= PINNING_RUN {
            let was_quick = pace.run_began.elapsed() < QUICK_MOVE * pace.answers;
            pace.pinning
                .update(self.trees.clone().filter(|_| was_quick));
            (pace.run_began, pace.answers) = (Instant::now(), 0);
        }
        pace.answers += ask.seats.len() as u32;
        self.observer.before_ask(so_far, ask)
    }

    fn notice(&mut self, text: &str) {
        self.notices.push(text.to_owned());
    }
}

impl From<ProbeError> for Voided {
    fn from(error: ProbeError) -> Self {
        Self {
            cause: error.to_string(),
            unproved: None,
            referee_stderr: match error {
                ProbeError::Broken { stderr, .. } => Some(stderr),
                ProbeError::Refused(_) => Some(String::new()),
                ProbeError::Lacking(_) | ProbeError::Machine(_) => None,
            },
        }
    }
}

impl Table {
    pub(in crate::play) fn new(host: &Arc<Host>, job: &Job) -> Self {
        Self {
            host: host.clone(),
            tournament: job.tournament.clone(),
            conditions: job.conditions.clone(),
            referee: None,
            brains: LocalBrains::new(host, job.conditions.clone()).in_tournament(&job.tournament),
            pace: PaceOfPlay {
                pinning: Pinning::default(),
                run_began: Instant::now(),
                answers: 0,
            },
        }
    }

    pub(in crate::play) fn plays(&self, job: &Job) -> bool {
        self.tournament == job.tournament && self.conditions == job.conditions
    }

    pub(in crate::play) fn close_connections(&mut self) {
        self.brains.close_connections();
    }

    pub(in crate::play) fn play(
        &mut self,
        game: &dyn Game,
        spec: &RefereeSpec,
        job: &Job,
        abort: &Abort,
        observer: &mut dyn Observer,
    ) -> Result<v1::Report, Voided> {
        let conditions = &job.conditions;
        let mut referee = match self.referee.take() {
            Some(referee) => referee,
            None => {
                let starter = Starter::new(&self.host, &job.tournament, spec, conditions, abort);
                RunningReferee::new(starter)?
            }
        };
        referee.set_abort(abort);
        let brains = Vec::from_iter(job.seats.iter().map(|seat| Some(seat.brain.clone())));
        let cores = self.host.cores_for(job.slots as usize);
        self.brains.set_cores(cores, job.extras.hold_cores);
        self.brains.begin_game(&brains, job.seed, abort);

        let times = Vec::from_iter(job.seats.iter().map(|it| conditions.user_time(&it.brain)));
        let setup = Setup {
            seed: job.referee_seed,
            times: &times,
            margin: conditions.margin,
        };
        let mut watch = Watch {
            observer,
            pace: &mut self.pace,
            trees: (self.brains.pinnable()).map(|trees| [trees, vec![referee.tree()]].concat()),
            seats_at_once: 1,
            notices: Vec::from_iter(self.host.descriptor_warning(job.seats.len() + 1)),
        };
        let mut adapted = self.brains.adapted(game, job.seed);
        let played = program::play(&setup, &mut referee, &mut adapted, &mut watch);
        let warnings = Vec::from_iter((0..brains.len()).map(|it| adapted.take_warnings(it)));
        if played.is_err() {
            os::unpin();
        }
        self.brains.end_game(played.is_ok());
        let played = played.map_err(|Void(cause)| {
            let is_at_fault = !self.brains.has_voided() && !referee.was_let_down();
            Voided {
                cause,
                referee_stderr: is_at_fault.then(|| referee.stderr()),
                unproved: None,
            }
        })?;
        watch.notices.extend(referee.take_notices());
        self.referee = Some(referee);
        // Whatever cancelled the game, such as a lost network, may also have caused the forfeit.
        if played.reason.is_forfeit() {
            abort.check().map_err(|it| Void(it.to_string()))?;
        }
        let seats = job
            .seats
            .iter()
            .enumerate()
            .map(|(seat, entrant)| SeatReport {
                brain: entrant.number,
                engine_digest: self.brains.digest(seat),
                search_faults: Vec::new(),
                notices: [&self.brains.notices(seat)[..], &warnings[seat]].concat(),
                ..SeatReport::default()
            });
        let mut played = v1::PlayedGame::from(played);
        played.set_usage(&self.brains.usage());
        Ok(v1::Report {
            seats_at_once: watch.seats_at_once as u32,
            referee_notices: watch.notices,
            ..job::report(played, seats.collect())
        })
    }
}
