//! Running one board game against a person, from its start until it is stored.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use matchfarm_core::brains::brain::Source;
use matchfarm_core::brains::builtin;
use matchfarm_core::pseudonyms::is_pseudonym;
use matchfarm_core::referee::played::{PlayedGame, Reason};
use matchfarm_core::referee::player::{Evidence, Player};
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::referee::{self, GameInProgress, GameSetup, Observer, Void};
use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1::{self, HumanGamePhase as Phase};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::archive::archive;
use super::person::Person;
use super::remote_player::RemotePlayer;
use super::setup::HumanGameSetup;
use super::worker_link::WorkerLink;
use super::{Session, Sessions, end};
use crate::dispatch::event_loop::EventLoop;
use crate::error::{Error, Result};
use crate::os;

struct Stopwatch(Instant, CancellationToken);

impl builtin::Clock for Stopwatch {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn interrupted(&self) -> bool {
        self.1.is_cancelled()
    }
}

/// Publishes the brain's moves. The person's moves are published when they are accepted.
struct MoveObserver<'a>(&'a Session);

impl Observer for MoveObserver<'_> {
    fn after_move(&mut self, so_far: &GameInProgress<'_>) -> Result<(), String> {
        if self.0.view.borrow().moves.len() < so_far.moves.len() {
            self.0.update(|view| view.moves = so_far.moves.to_vec());
        }
        Ok(())
    }
}

/// Starts a game in the background. The future gives its session once the opponent is found.
pub(super) fn play(
    setup: HumanGameSetup,
    sessions: &Sessions,
    event_loop: EventLoop,
    stopping: CancellationToken,
) -> Result<impl Future<Output = Result<Arc<Session>>> + use<>> {
    let (session, inbox) = sessions.open(&setup.applicant, first_view(&setup))?;
    let (time, (announce, announced)) = (sessions.limits.time, oneshot::channel());
    // Use a separate task, so that a caller who disconnects cannot leave a game half started.
    tokio::spawn(async move {
        let opponent = match opponent(&setup, &session, &event_loop, &stopping).await {
            Ok(opponent) => opponent,
            Err(refusal) => {
                session.call_off(refusal.to_string());
                return drop(announce.send(Err(refusal)));
            }
        };
        let _ = announce.send(Ok(session.clone()));
        let (setup, (report, reported)) = (Arc::new(setup), oneshot::channel());
        let (own_setup, own_session) = (setup.clone(), session.clone());
        // If the thread cannot be spawned, `report` is dropped, just as it is after a panic.
        let _ = thread::Builder::new().spawn(move || {
            // A built-in opponent thinks on this thread, and must not slow the coordinator.
            os::lower_thread_priority();
            let person = Person {
                session: &own_session,
                moves: inbox,
                stopping: &stopping,
            };
            let _ = report.send(referee(&own_setup, person, time, opponent));
        });
        let broke_off = |_| Err(Void("the referee broke off".into()));
        match reported.await.unwrap_or_else(broke_off) {
            Ok(played) => conclude(&session, &event_loop, setup, played).await,
            Err(Void(why)) => session.call_off(why),
        }
    });
    Ok(async {
        let gone = |_| Err(Error::Unavailable("the coordinator is stopping".into()));
        announced.await.unwrap_or_else(gone)
    })
}

fn first_view(setup: &HumanGameSetup) -> v1::HumanGame {
    v1::HumanGame {
        game: setup.game.spec(),
        opponent: setup.brain.name.clone(),
        opened: setup.opened.clone(),
        side: setup.side.to_string(),
        start: setup.opening.start.clone(),
        moves: setup.opening.moves.clone(),
        ..v1::HumanGame::default()
    }
}

async fn opponent(
    setup: &HumanGameSetup,
    session: &Arc<Session>,
    event_loop: &EventLoop,
    stopping: &CancellationToken,
) -> Result<Box<dyn Player + Send>> {
    if let Source::Builtin(spec) = &setup.brain.source {
        session.update(|view| view.set_phase(Phase::Thinking));
        let clock = Stopwatch(Instant::now(), stopping.clone());
        return builtin::player(spec, Arc::new(clock)).map_err(Error::invalid);
    }
    let (brains, conditions) = (vec![setup.brain.clone()], setup.conditions.clone());
    Ok(Box::new(RemotePlayer {
        link: WorkerLink::open(event_loop, brains, conditions).await?,
        session: session.clone(),
        evidence: Evidence::default(),
    }))
}

fn referee(
    setup: &HumanGameSetup,
    mut person: Person<'_>,
    time: TimeControl,
    mut opponent: Box<dyn Player + Send>,
) -> Result<PlayedGame, Void> {
    let mut observer = MoveObserver(person.session);
    let mut players: [&mut dyn Player; 2] = [&mut person, opponent.as_mut()];
    let mut times = [time, setup.conditions.time];
    players.rotate_left(setup.side.index());
    times.rotate_left(setup.side.index());
    let setup = GameSetup {
        game: &setup.game,
        conditions: &setup.conditions,
        times,
        opening: &setup.opening,
        seed: setup.seed,
        tablebase: None,
    };
    referee::play(&setup, players, &mut observer)
}

async fn conclude(
    session: &Session,
    event_loop: &EventLoop,
    setup: Arc<HumanGameSetup>,
    played: PlayedGame,
) {
    let verdict = played.verdict;
    let cause = (played.incidents.first()).map(|incident| incident.message.clone());
    if verdict.reason == Reason::NoStart {
        // Only log the cause, since it may quote the brain's compiler or name its files and
        // address.
        let (name, why) = (&setup.brain.name, cause.unwrap_or_default());
        let quoted = format!("{why:?}");
        warn!("{name:?} did not start for a person: {quoted:.1000}");
        let why = "the brain did not start; the coordinator's log says why";
        return session.call_off(why.to_owned());
    }
    let mut remark = cause.map(|message| {
        let mut incident = v1::Incident {
            message,
            reason: verdict.reason.to_string(),
            ..v1::Incident::default()
        };
        if is_pseudonym(&setup.brain.name) {
            incident.drop_quotations();
        }
        incident.redacted_unless(false).message
    });
    let side = match played.swapped {
        true => setup.side.other(),
        false => setup.side,
    };
    let was_abandoned =
        verdict.reason == Reason::Time && played.moves.len() == played.opening_plies;
    let (moves, mut archived_as) = (played.moves.clone(), None);
    if !was_abandoned {
        let stored = event_loop.call(move |dispatcher| {
            let mut names = [&*setup.applicant.name, &*setup.brain.name];
            names.rotate_left(side.index());
            let now_ms = dispatcher.now().wall_ms;
            archive(
                dispatcher.store(),
                &*setup.game,
                &names,
                (&played).into(),
                now_ms,
            )
        });
        match stored.await {
            Ok(id) => archived_as = Some(id),
            Err(_) => remark = Some("the coordinator could not store the game".into()),
        }
    }
    session.update(|view| {
        end(view);
        view.side = side.to_string();
        view.winner = verdict.winner.map(|winner| winner.to_string());
        view.reason = Some(verdict.reason.to_string());
        (view.moves, view.remark, view.archived_as) = (moves, remark, archived_as);
    });
}
