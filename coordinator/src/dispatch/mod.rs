//! The dispatcher, which decides who plays what and takes in the results.
//!
//! The [`Dispatcher`] has no sockets, threads or clock. It is told the time and what has happened,
//! and writes into one open transaction. [`Dispatcher::flush`] commits that transaction and only
//! then returns the messages to send. So nothing is promised that a crash could take back.
//!
//! [`state`] has its data. The other modules each add the methods for one subject, and
//! [`event_loop`] runs it on a thread.

pub(crate) mod event_loop;
mod lifecycle;
mod live_boards;
mod membership;
mod reports;
pub(crate) mod scheduling;
pub(crate) mod state;
pub(crate) mod tcp;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use matchfarm_core::tournament::competition::league::Rating;
use matchfarm_core::tournament::competition::{Competition, Table};
use matchfarm_proto::v1::worker_message::Kind;
use matchfarm_proto::{HEARTBEAT_PERIOD, LEASE_PERIOD, TournamentState, v1};

pub(crate) use self::lifecycle::corrections::Author;
#[cfg(test)]
pub(crate) use self::lifecycle::entering::NewVersion;
pub(crate) use self::live_boards::WorkerInstance;
pub(crate) use self::scheduling::checks::check_conditions;

use self::scheduling::checks::Checks;
use self::scheduling::human_games::LentBrains;
use self::scheduling::leases::Lease;
use self::scheduling::ticket_seal::TicketSealer;
use self::state::active_tournament::ActiveTournament;
use self::state::dial_ins::DialIns;
pub(crate) use self::state::ids::Connection;
use self::state::league::{FitJob, fit_now};
use self::state::workers::Workers;
use self::tcp::permits::Permits;
use self::tcp::stale_connections::StaleConnections;
use crate::data::files::Files;
use crate::error::{Error, Result};
use crate::store::{Setting, Store, TournamentId};

/// After a restart, workers get this long to reconnect and list their leases before any games are
/// handed out. It is a little longer than a worker's longest back-off.
const RECONNECT_GRACE: Duration = Duration::from_millis(2500);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Now {
    /// On a monotonic clock.
    pub elapsed: Duration,
    /// Milliseconds since 1970. It decides nothing but deadlines.
    pub wall_ms: i64,
}

/// A draw to be made on another thread, from a copy of the competition, since it can take seconds.
pub(crate) struct DrawJob {
    tournament: TournamentId,
    number: u64,
    work: Work,
}

enum Work {
    Draw(Box<Competition>),
    /// A league draws its matches as they are needed, by the ratings that this fits.
    Fit(FitJob),
}

pub(crate) struct Drawn {
    tournament: TournamentId,
    number: u64,
    result: WorkResult,
}

/// Each has `None` if its work panicked.
enum WorkResult {
    Draw(Option<Vec<Table>>),
    Fit(FitJob, Option<Vec<Rating>>),
}

impl DrawJob {
    pub(crate) fn run(self) -> Drawn {
        Drawn {
            tournament: self.tournament,
            number: self.number,
            result: match self.work {
                Work::Draw(competition) => WorkResult::Draw(
                    catch_unwind(AssertUnwindSafe(|| competition.next_tables())).ok(),
                ),
                Work::Fit(mut job) => {
                    let ratings = catch_unwind(AssertUnwindSafe(|| job.run())).ok();
                    WorkResult::Fit(job, ratings)
                }
            },
        }
    }
}

/// What the caller of [`Dispatcher::flush`] must now send and do.
#[derive(Default)]
pub(crate) struct Output {
    pub messages: Vec<(Connection, Vec<v1::CoordinatorMessage>)>,
    pub hang_ups: Vec<(Connection, Error)>,
    pub draws: Vec<DrawJob>,
    /// A tournament was created, paused, resumed or ended.
    pub states_changed: bool,
    /// What the transaction adds to the metrics.
    pub totals: v1::Totals,
}

pub(crate) struct Dispatcher {
    store: Store,
    files: Files,
    /// The only tournaments to play, if this is a local run. A local run expects no workers besides
    /// its own. `None` in a standing coordinator.
    local_tournaments: Option<BTreeSet<TournamentId>>,
    sealer: TicketSealer,
    /// The last number given to a ticket, a check, a worker or a draw job.
    counter: u64,
    now: Now,
    reconnect_grace_until: Duration,
    next_forecast: Duration,
    tournaments: BTreeMap<TournamentId, ActiveTournament>,
    workers: Workers,
    leases: BTreeMap<u64, Lease>,
    checks: Checks,
    permits: Permits,
    dial_ins: DialIns,
    lent_brains: LentBrains,
    stale_connections: StaleConnections,
    empties_log: bool,
    output: Output,
}

impl Dispatcher {
    /// `entropy` must be secret, and different at every start. The first ticket's number comes from
    /// it. In a new data folder it also becomes the key that seals tickets.
    pub(crate) fn new(
        store: Store,
        files: Files,
        embedded: bool,
        entropy: [u8; 32],
        now: Now,
    ) -> Result<Self> {
        let key = blake3::derive_key("matchfarm first ticket", &entropy);
        let first_ticket: u64 = key[..7].iter().fold(0, |n, &byte| n << 8 | u64::from(byte));
        let mut dispatcher = Self {
            sealer: TicketSealer::open(&store, entropy)?,
            store,
            files,
            local_tournaments: embedded.then(BTreeSet::new),
            counter: first_ticket,
            now,
            reconnect_grace_until: Duration::ZERO,
            next_forecast: Duration::ZERO,
            tournaments: BTreeMap::new(),
            workers: Workers::default(),
            leases: BTreeMap::new(),
            checks: Checks::default(),
            permits: Permits::default(),
            dial_ins: DialIns::default(),
            lent_brains: LentBrains::new(),
            stale_connections: StaleConnections::default(),
            empties_log: false,
            output: Output::default(),
        };
        dispatcher.store.erase_hidden()?;
        dispatcher.recover()?;
        Ok(dispatcher)
    }

    /// Discards everything in memory and reads the store again. This happens at the start and after
    /// a failed commit. Every worker must then reconnect.
    pub(crate) fn recover(&mut self) -> Result<()> {
        self.store.roll_back()?;
        self.store.begin()?;
        self.lent_brains.clear();
        self.tournaments.clear();
        self.leases.clear();
        self.recover_checks()?;
        self.workers = Workers::default();
        self.output = Output::default();
        self.permits = Permits::default();
        if self.store.setting(Setting::PermitsOut)?.is_some() {
            self.permits.withhold_until(self.now.elapsed + LEASE_PERIOD);
        }
        if self.store.lose_all_workers()? > 0 && self.local_tournaments.is_none() {
            self.reconnect_grace_until = self.now.elapsed + RECONNECT_GRACE;
        }
        for state in [TournamentState::Running, TournamentState::Paused] {
            for id in self.store.tournaments_in(state)? {
                let header = self.store.header(id)?;
                if self.may_play(id) {
                    self.activate(header)?;
                } else {
                    self.mark_interrupted(header)?;
                }
            }
        }
        Ok(())
    }

    /// The open transaction, for writes that do not concern the schedule.
    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    /// Truncates the write-ahead log after the next commit. SQLite cannot do so inside a
    /// transaction.
    pub(crate) fn empty_log_after_commit(&mut self) {
        self.empties_log = true;
    }

    pub(crate) fn now(&self) -> Now {
        self.now
    }

    /// Sets the time. If the coordinator itself was stalled, that gap does not count as silence of
    /// its workers.
    pub(crate) fn set_time(&mut self, now: Now) {
        let gap = now.elapsed.saturating_sub(self.now.elapsed);
        if gap > HEARTBEAT_PERIOD {
            self.workers.excuse_silence(gap);
        }
        self.now = now;
    }

    pub(crate) fn receive(
        &mut self,
        connection: Connection,
        messages: Vec<v1::WorkerMessage>,
    ) -> Result<()> {
        for kind in messages.into_iter().filter_map(|message| message.kind) {
            if let Kind::Hello(hello) = kind {
                self.take_hello(connection, hello)?;
                continue;
            }
            // Ignore further messages on a connection that was refused or replaced.
            let Some(worker) = self.workers.heard_on(connection, self.now.elapsed) else {
                break;
            };
            match kind {
                Kind::Hello(_) => {}
                Kind::Heartbeat(heartbeat) => self.workers.renew(worker, heartbeat.number),
                Kind::Report(report) => self.take_report(worker, report)?,
                Kind::Answer(answer) => self.take_answer(worker, answer),
                Kind::Release(release) => self.take_release(worker, release)?,
                Kind::Greeted(greeted) => self.take_greetings(worker, greeted)?,
                Kind::Checked(checked) => self.take_checked(worker, checked)?,
                Kind::Drain(_) => self.workers.drain(worker),
                Kind::Goodbye(_) => self.remove_worker(worker, true)?,
            }
        }
        Ok(())
    }

    /// The worker keeps its leases until they expire, since it may still be playing and may
    /// reconnect.
    pub(crate) fn disconnected(&mut self, connection: Connection) {
        self.workers.disconnect(connection);
    }

    /// Does what is due, commits, and returns what may now be sent. After an error, call `recover`.
    pub(crate) fn flush(&mut self) -> Result<Output> {
        let lease_start = self.now.elapsed.saturating_sub(LEASE_PERIOD);
        for worker in self.workers.silent_since(lease_start) {
            self.remove_worker(worker, false)?;
        }
        self.enter_uploads()?;
        if !self.awaits_reconnections() {
            self.request_greetings();
            self.assign_checks()?;
            self.assign_games();
        }
        if self.now.elapsed >= self.next_forecast {
            self.forecast()?;
        }
        for active in self.tournaments.values_mut() {
            active.save(&self.store)?;
            let now = self.now.elapsed;
            let is_resting = active.fitting.as_ref().is_some_and(|it| it.is_resting(now));
            if active.loaded.header.seeded
                && active.draw_due
                && active.drawing.is_none()
                && !is_resting
            {
                self.counter += 1;
                (active.draw_due, active.drawing) = (false, Some(self.counter));
                self.output.draws.push(DrawJob {
                    tournament: active.loaded.header.id,
                    number: self.counter,
                    work: match &mut active.fitting {
                        Some(fitting) => Work::Fit(fitting.begin(&active.loaded, now)),
                        None => Work::Draw(Box::new(active.loaded.competition.clone())),
                    },
                });
            }
        }
        if self.output.states_changed {
            self.send_holds();
        }
        self.workers.save(&self.store)?;
        self.store.commit()?;
        if std::mem::take(&mut self.empties_log) {
            self.store.empty_log()?;
        }
        self.store.begin()?;
        self.output.messages = self.workers.take_messages();
        Ok(std::mem::take(&mut self.output))
    }

    /// Commits and stops. If all TCP brains are known to be free, it records that, so that the next
    /// start need not wait for their connections to close.
    pub(crate) fn close(mut self) -> Result<()> {
        for active in self.tournaments.values_mut() {
            if active.draw_due || active.drawing.is_some() {
                fit_now(&self.store, &mut active.loaded, self.now.wall_ms)?;
            }
        }
        if self.permits.are_all_back(self.now.elapsed) {
            self.store.set(Setting::PermitsOut, None)?;
        }
        self.store.commit()
    }

    /// Drops what is not committed, as a crash would.
    #[cfg(test)]
    pub(crate) fn crash(self) -> Store {
        self.store.roll_back().expect("a rollback");
        self.store
    }

    #[cfg(test)]
    pub(crate) fn is_at_rest(&self) -> bool {
        self.tournaments.is_empty()
            && self.leases.is_empty()
            && self.permits.are_all_back(self.now.elapsed)
    }

    /// Whether this coordinator plays the tournament. A local run plays only its own.
    fn may_play(&self, id: TournamentId) -> bool {
        let only = self.local_tournaments.as_ref();
        only.is_none_or(|it| it.contains(&id))
    }

    /// The tournaments that are not paused.
    fn running_tournaments(&self) -> impl Iterator<Item = &ActiveTournament> {
        self.tournaments.values().filter(|it| it.is_running())
    }

    fn awaits_reconnections(&self) -> bool {
        self.now.elapsed < self.reconnect_grace_until
    }

    fn find_by_uuid(&self, uuid: &str) -> Option<TournamentId> {
        let mut headers = self.tournaments.values().map(|it| &it.loaded.header);
        Some(headers.find(|header| header.uuid == uuid)?.id)
    }
}
