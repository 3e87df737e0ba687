//! Starts a worker, and ends it when the operator asks or when it has been idle for too long.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tracing::{info, warn};

use crate::os::uptime;
use crate::play::{Host, HostOptions, Slot};
use crate::session::broadcast::Broadcaster;
use crate::session::coordinator_connection::{CoordinatorConnection, Locator};
use crate::session::download::Downloads;
use crate::session::error::WorkerError;
use crate::session::hello::hello;
use crate::session::ledger::Ledger;
use crate::session::relay::CoordinatorRelay;
use crate::session::shared_ledger::SharedLedger;
use crate::session::slot_threads::play_until_closed;

const TICK: Duration = Duration::from_millis(100);
/// How long finished games get to reach the coordinator when the worker must exit at once.
const EXIT_WAIT: Duration = Duration::from_secs(3);
/// How long a drained worker waits for its last receipts. This allows for a coordinator's restart.
const RECEIPT_WAIT: Duration = Duration::from_secs(30);
/// How long the slots get to stop. After that the worker exits, and supervisors end their brains.
const SLOT_WAIT: Duration = Duration::from_secs(3);

/// How to set up a [`Worker`].
pub struct Options {
    /// The name shown to the coordinator. The default is the machine's host name.
    pub name: Option<String>,
    pub labels: Vec<String>,
    pub exit_when_idle: Option<Duration>,
    pub host: HostOptions,
}

/// What the operator wants of a worker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunState {
    Work,
    /// Finish the games in play, then end.
    Drain,
    /// Hand all games back and end.
    HandBack,
}

/// A worker whose slots have been started.
pub struct Worker {
    connection: CoordinatorConnection,
    broadcaster: Broadcaster,
    slots: Vec<JoinHandle<()>>,
    exit_when_idle: Option<Duration>,
}

impl Worker {
    /// Checks the machine and starts the slots. It must be called inside a tokio runtime.
    pub fn new(options: Options, locator: Locator) -> Result<Self, WorkerError> {
        let (client, current) = watch::channel(None);
        let downloads = Downloads {
            runtime: Handle::current(),
            client: current,
        };
        let host = Host::new(options.host, Arc::new(downloads))?;
        (host.relay).get_or_init(|| Box::new(CoordinatorRelay::new(client.subscribe())));
        let name = options.name.unwrap_or_else(matchfarm_proto::host_name);
        let hello = hello(name, options.labels, &host);
        let (name, count, sandbox) = (&hello.name, hello.slots, &hello.sandbox);
        let plural = if count == 1 { "" } else { "s" };
        info!("worker {name} has {count} slot{plural}; sandbox: {sandbox}");
        let broadcaster = Broadcaster {
            instance: hello.instance.clone(),
            captures: (0..host.slots).map(|_| Arc::default()).collect(),
            client: client.subscribe(),
        };
        let shared = Arc::new(SharedLedger::new(Ledger::new(hello)));
        let slots = (0..host.slots).map(|index| {
            let (host, shared) = (host.clone(), shared.clone());
            let slot = Slot::new(host.clone(), index);
            let capture = broadcaster.captures[index].clone();
            let thread = thread::Builder::new().name(format!("slot {index}"));
            thread.spawn(move || play_until_closed(slot, &host, &capture, &shared))
        });
        let slots = slots.collect::<Result<_, _>>();
        Ok(Self {
            slots: slots.map_err(WorkerError::Threads)?,
            connection: CoordinatorConnection {
                locator,
                shared,
                host,
                client,
            },
            broadcaster,
            exit_when_idle: options.exit_when_idle,
        })
    }

    /// Works until the worker has drained or handed its games back, or the coordinator refuses it.
    pub async fn run(self, requests: watch::Receiver<RunState>) -> Result<(), WorkerError> {
        let shared = self.connection.shared.clone();
        let outcome = tokio::select! {
            outcome = self.connection.run() => outcome,
            never = self.broadcaster.run() => match never {},
            () = follow_run_state(&shared, requests, self.exit_when_idle) => Ok(()),
        };
        shared.close();
        let deadline = Instant::now() + SLOT_WAIT;
        while !self.slots.iter().all(JoinHandle::is_finished) && Instant::now() < deadline {
            sleep(Duration::from_millis(2)).await;
        }
        outcome
    }
}

/// Applies the operator's requests and the idle limit, whether or not the worker is connected. It
/// returns only if the worker should end and the connection has taken too long to finish.
async fn follow_run_state(
    shared: &SharedLedger,
    mut requests: watch::Receiver<RunState>,
    exit_when_idle: Option<Duration>,
) {
    let (mut last_busy, mut give_up) = (Instant::now(), None);
    let mut tickets_seen = 0;
    loop {
        let (is_empty, is_idle, tickets) = {
            let mut ledger = shared.ledger();
            ledger.check_lapse(uptime());
            (ledger.is_empty(), ledger.is_idle(), ledger.tickets_taken)
        };
        if !is_idle || tickets != tickets_seen {
            (last_busy, tickets_seen) = (Instant::now(), tickets);
        }
        let state = *requests.borrow_and_update();
        let idle_for = last_busy.elapsed();
        let has_idled_out = exit_when_idle.is_some_and(|limit| idle_for > limit);
        if state == RunState::HandBack {
            shared.update(Ledger::hand_back);
        } else if state == RunState::Drain || has_idled_out {
            shared.update(Ledger::drain);
        }
        let has_waited_enough =
            has_idled_out || state == RunState::Drain && idle_for > RECEIPT_WAIT;
        if state == RunState::HandBack || has_waited_enough || shared.ledger().is_done() {
            let deadline = *give_up.get_or_insert(Instant::now() + EXIT_WAIT);
            if Instant::now() > deadline {
                if !is_empty {
                    warn!(
                        "leaving without the coordinator's word; what it lacks will be played again"
                    );
                }
                return;
            }
        }
        tokio::select! {
            Ok(()) = requests.changed() => {}
            () = sleep(TICK) => {}
        }
    }
}
