//! A referee game with a person at one seat. A worker runs all of it, and this relays that seat.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use matchfarm_core::pseudonyms::NameMask;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::referee::program::RefereeGame;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_proto::micros;
use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1::question::Kind;
use matchfarm_proto::v1::{self, HumanGamePhase as Phase, SeatLineKind};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::archive::archive;
use super::person::{SubmittedMove, deadline_ms};
use super::seated_setup::SeatedSetup;
use super::worker_link::WorkerLink;
use super::{ReceiveError, Session, Sessions, end, receive, stale};
use crate::dispatch::event_loop::EventLoop;
use crate::error::{Error, Result};

/// The time for the brains to be built and to play all their turns up to the person's next. The
/// worker enforces their clocks, so this matters only if it never answers.
const WORKER_TIMEOUT: Duration = Duration::from_secs(3600);
const STOPPING: &str = "the coordinator is stopping";
const WORKER_GONE: &str = "the worker that ran the game is gone";

/// Starts a game in the background, and returns its session once a worker has taken it.
pub(super) async fn play(
    setup: SeatedSetup,
    sessions: &Sessions,
    event_loop: EventLoop,
    stopping: CancellationToken,
) -> Result<Arc<Session>> {
    let (session, moves) = sessions.open(&setup.applicant, first_view(&setup))?;
    let (time, (announce, announced)) = (sessions.limits.time, oneshot::channel());
    // Use a separate task, so that a caller who disconnects cannot leave a game half started.
    tokio::spawn(async move {
        let (brains, conditions) = (setup.opponents.clone(), setup.conditions.clone());
        let link = match WorkerLink::open(&event_loop, brains, conditions).await {
            Ok(link) => link,
            Err(refusal) => {
                session.call_off(refusal.to_string());
                return drop(announce.send(Err(refusal)));
            }
        };
        let _ = announce.send(Ok(session.clone()));
        let relay = Relay {
            session: session.clone(),
            link,
            moves,
            stopping,
            mask: setup.mask.clone(),
        };
        let (seated, (report, reported)) = (seated_game(&setup, time), oneshot::channel());
        // If the thread cannot be spawned, `report` is dropped, just as it is after a panic.
        let _ = thread::Builder::new().spawn(move || drop(report.send(relay.run(seated))));
        match reported.await.unwrap_or(Err("the game broke off")) {
            Ok(played) => conclude(&session, &event_loop, setup, played).await,
            Err(why) => session.call_off(why.to_owned()),
        }
    });
    (announced.await).unwrap_or_else(|_| Err(Error::Unavailable(STOPPING.into())))
}

fn first_view(setup: &SeatedSetup) -> v1::HumanGame {
    let opponents = Vec::from_iter(setup.opponents.iter().map(|it| it.name.as_str()));
    v1::HumanGame {
        game: setup.game.spec(),
        opponent: opponents.join(", "),
        opened: setup.opened.clone(),
        seat: Some(v1::HumanSeat {
            number: setup.seat as u32,
            names: setup.names(),
            ..v1::HumanSeat::default()
        }),
        ..v1::HumanGame::default()
    }
}

fn seated_game(setup: &SeatedSetup, time: TimeControl) -> v1::SeatedGame {
    v1::SeatedGame {
        seat: setup.seat as u32,
        time: time.to_string(),
        opponents: setup.opponents.iter().map(Into::into).collect(),
        seed: setup.seed,
    }
}

fn seat_of(view: &mut v1::HumanGame) -> &mut v1::HumanSeat {
    view.seat.get_or_insert_default()
}

/// Logs the cause and hides it from visitors, since it may name files or quote the referee.
fn worker_failed(cause: &str, stderr: &str) -> &'static str {
    let (cause, stderr) = (format!("{cause:?}"), format!("{stderr:?}"));
    warn!("a game with a person is void: {cause:.1000}; standard error: {stderr:.2000}");
    "the referee or a brain could not run; the coordinator's log says why"
}

struct Relay {
    session: Arc<Session>,
    link: WorkerLink,
    moves: Receiver<SubmittedMove>,
    mask: Option<Arc<NameMask>>,
    stopping: CancellationToken,
}

/// A game that has a result, and whether the person ever answered in it.
struct Finished {
    game: RefereeGame,
    has_answered: bool,
}

impl Relay {
    /// An error says why the game is called off, in words that anyone may read.
    fn run(self, seated: v1::SeatedGame) -> Result<Finished, &'static str> {
        let seats = seated.opponents.len() + 1;
        let (mut question, mut has_answered) = (Kind::SeatedGame(seated), false);
        loop {
            let mut answer = self.ask_worker(question)?;
            let mut news = answer.news.take().unwrap_or_default();
            if let Some(mask) = &self.mask {
                (news.lines.iter_mut()).for_each(|line| mask.apply(&mut line.text));
                let pictures = news.view.iter_mut().chain(&mut news.picture);
                pictures.for_each(|it| mask.apply_between_tags(it));
            }
            if let Some(prompt) = answer.prompt {
                let line = self.ask_person(news, &prompt)?;
                has_answered |= line.text.is_some();
                question = Kind::PersonsLine(line);
                continue;
            }
            (self.session).update(|view| seat_of(view).news.get_or_insert_default().append(news));
            if answer.lacks_legal {
                return Err(
                    "this game's referee does not list the legal answers, which people \
                            and built-in brains need",
                );
            }
            let Some(played) = answer.played else {
                let failure = answer.failure.unwrap_or_default();
                return Err(worker_failed(&failure.message, &failure.stderr));
            };
            return match RefereeGame::try_from(*played) {
                Ok(game) if game.seats.len() == seats => Ok(Finished { game, has_answered }),
                Ok(_) => Err(worker_failed("its report has other seats", "")),
                Err(error) => Err(worker_failed(&error.to_string(), "")),
            };
        }
    }

    fn ask_worker(&self, question: Kind) -> Result<v1::Answer, &'static str> {
        let may_leave = matches!(question, Kind::SeatedGame(_));
        self.link.tell(question);
        let is_interrupted =
            || self.stopping.is_cancelled() || may_leave && self.session.is_resigning();
        let answer = receive(
            &self.link.answers,
            Instant::now(),
            WORKER_TIMEOUT,
            is_interrupted,
        );
        answer.map_err(|error| match error {
            ReceiveError::Interrupted if self.stopping.is_cancelled() => STOPPING,
            ReceiveError::Interrupted => "it was given up before the person's first turn",
            ReceiveError::TimedOut => "the worker that runs the game did not answer in time",
            ReceiveError::Closed => WORKER_GONE,
        })
    }

    /// Waits for a legal line, and refuses any others.
    fn ask_person(
        &self,
        news: v1::SeatNews,
        prompt: &v1::SeatPrompt,
    ) -> Result<v1::PersonsLine, &'static str> {
        let (session, began) = (&self.session, Instant::now());
        let limit = Duration::from_micros(prompt.limit_us);
        session.update(|view| {
            view.set_phase(Phase::ToMove);
            view.deadline_ms = Some(deadline_ms(limit));
            let seat = seat_of(view);
            seat.news.get_or_insert_default().append(news);
            seat.prompt = Some(prompt.clone());
        });
        let version = session.view.borrow().version;
        // The worker sends nothing while it waits for the person, so no answer is lost here.
        let is_worker_gone = || self.link.answers.try_recv() == Err(TryRecvError::Disconnected);
        let is_interrupted =
            || session.is_resigning() || self.stopping.is_cancelled() || is_worker_gone();
        let allowed = || prompt.legal.iter().chain(&prompt.last_line);
        let submitted = loop {
            let submitted = match receive(&self.moves, began, limit, is_interrupted) {
                Ok(submitted) => submitted,
                Err(_) if self.stopping.is_cancelled() => return Err(STOPPING),
                Err(_) if is_worker_gone() => return Err(WORKER_GONE),
                Err(_) => break None,
            };
            let refusal = if submitted.version != version {
                stale()
            } else if allowed().all(|text| *text != submitted.text) {
                Error::Invalid(format!("{:.100?} is not a legal answer", submitted.text))
            } else {
                break Some(submitted);
            };
            // Sending the receipt fails only if the caller has gone.
            let _ = submitted.receipt.send(Err(refusal));
        };
        // This comes before the receipt, so that the caller's next request sees it.
        session.update(|view| {
            view.set_phase(Phase::Thinking);
            view.deadline_ms = None;
            let seat = seat_of(view);
            seat.prompt = None;
            if let Some(submitted) = &submitted {
                let news = seat.news.get_or_insert_default();
                news.add_line(SeatLineKind::Answered, &submitted.text);
            }
        });
        Ok(v1::PersonsLine {
            text: submitted.map(|submitted| {
                let _ = submitted.receipt.send(Ok(()));
                submitted.text
            }),
            took_us: micros(began.elapsed()),
            resigned: session.is_resigning(),
        })
    }
}

async fn conclude(
    session: &Session,
    event_loop: &EventLoop,
    setup: SeatedSetup,
    finished: Finished,
) {
    let (names, game) = (setup.names(), finished.game);
    let own_fault = game.seats[setup.seat].fault.as_ref().map(|it| it.reason);
    let was_abandoned = own_fault == Some(Reason::Time) && !finished.has_answered;
    let played = v1::PlayedGame::from(game);
    let remarks = played.incidents.iter().map(|incident| {
        let name = &names[incident.seat() as usize];
        let mut incident = incident.clone().redacted_unless(false);
        if setup.mask.is_some() {
            incident.drop_quotations();
        }
        format!("{name} forfeited: {:.300}", incident.message)
    });
    let mut remark = Some(Vec::from_iter(remarks).join("; ")).filter(|it| !it.is_empty());
    let results = played.referee_game.as_ref().map(|it| it.seats.clone());
    let (reason, mut archived_as) = (played.reason.clone(), None);
    if !was_abandoned {
        let stored = event_loop.call(move |dispatcher| {
            let names = Vec::from_iter(names.iter().map(String::as_str));
            let now_ms = dispatcher.now().wall_ms;
            archive(dispatcher.store(), &*setup.game, &names, played, now_ms)
        });
        match stored.await {
            Ok(id) => archived_as = Some(id),
            Err(_) => remark = Some("the coordinator could not store the game".into()),
        }
    }
    session.update(|view| {
        end(view);
        seat_of(view).results = results.unwrap_or_default();
        (view.reason, view.remark, view.archived_as) = (Some(reason), remark, archived_as);
    });
}
