//! Simulated workers, each with a TLS connection of its own, that report a ready-made game of 100
//! plies for every game that they are leased.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use matchfarm_core::random::SeededRng;
use matchfarm_core::rules::games;
use matchfarm_proto::v1::coordinator_message::Kind as Order;
use matchfarm_proto::v1::worker_message::Kind;
use matchfarm_proto::{Client, HEARTBEAT_PERIOD, JoinUrl, WORK_PROTOCOL, v1};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

const PLIES: usize = 100;
/// The duration that each game reports. It makes the coordinator lease a few games at a time.
const GAME_MICROS: u64 = 20_000;

#[derive(Default)]
struct Counts {
    receipts: AtomicU64,
    /// Refused reports, and connections that the coordinator ended.
    losses: AtomicU64,
}

pub struct SimulatedWorkers {
    _runtime: Runtime,
    counts: Arc<Counts>,
}

/// Makes the games that one worker reports.
struct Games {
    /// A win for the second side.
    usual: v1::PlayedGame,
    /// A win for the first side, if the entrants differ in strength.
    first_wins: Option<v1::PlayedGame>,
    rng: SeededRng,
}

impl Games {
    /// The entrants' strengths follow from their numbers, and span 1000 Elo.
    fn play(&mut self, assignment: &v1::Assignment) -> v1::PlayedGame {
        let elo = |number: u32| f64::from(number * 617 % 1000);
        let odds = 10f64.powf((elo(assignment.first) - elo(assignment.second)) / 400.0);
        let first_wins = self.first_wins.as_ref();
        let first_wins = first_wins.filter(|_| self.rng.fraction() < odds / (1.0 + odds));
        first_wins.unwrap_or(&self.usual).clone()
    }
}

/// A random gomoku game that is won with the last of its `plies`, at 0.1 to 5 seconds a move.
fn sample_game(rng: &mut SeededRng, plies: usize) -> Result<v1::PlayedGame> {
    let game = games::parse("gomoku")?;
    loop {
        let (mut position, mut moves) = (game.start(None)?, Vec::new());
        while let Some(&choice) = rng.pick(&position.legal_moves()) {
            moves.push(position.move_text(choice));
            position.play(choice);
        }
        if moves.len() == plies {
            return Ok(v1::PlayedGame {
                moves: moves.join(" "),
                times_us: (0..plies)
                    .map(|_| 100_000 + rng.below(4_900_000) as u64)
                    .collect(),
                winner: position.winner().map(|winner| winner.to_string()),
                reason: "rules".into(),
                ..v1::PlayedGame::default()
            });
        }
    }
}

async fn work(number: usize, url: JoinUrl, mut games: Games, counts: &Counts) -> Result<()> {
    let (outlet, requests) = mpsc::unbounded_channel();
    let send = |kinds: Vec<Kind>| {
        let messages = kinds
            .into_iter()
            .map(|kind| v1::WorkerMessage { kind: Some(kind) })
            .collect();
        outlet.send(v1::WorkRequest { messages })
    };
    let client = Client::connect(&url).await?;
    let mut orders = client
        .work()
        .work(UnboundedReceiverStream::new(requests))
        .await?
        .into_inner();
    send(vec![Kind::Hello(v1::Hello {
        protocol: WORK_PROTOCOL,
        instance: number.to_string(),
        name: format!("simulated-{number}"),
        slots: 1,
        platforms: vec![format!("linux-{}", std::env::consts::ARCH)],
        ..v1::Hello::default()
    })])?;
    loop {
        let Ok(batch) = tokio::time::timeout(HEARTBEAT_PERIOD, orders.message()).await else {
            send(vec![Kind::Heartbeat(v1::Heartbeat::default())])?;
            continue;
        };
        let mut answers = Vec::new();
        for message in batch?.context("the coordinator hung up")?.messages {
            match message.kind {
                Some(Order::Lease(v1::Lease {
                    ticket: Some(ticket),
                    assignments,
                    ..
                })) => {
                    answers.extend(ticket.games.iter().zip(&assignments).map(
                        |(&game, assignment)| {
                            Kind::Report(v1::Report {
                                ticket: Some(ticket.clone()),
                                game: Some(game),
                                played: Some(games.play(assignment)),
                                duration_us: GAME_MICROS,
                                ..v1::Report::default()
                            })
                        },
                    ));
                    answers.push(Kind::Release(v1::Release {
                        ticket: ticket.id,
                        fault: None,
                        ..Default::default()
                    }));
                }
                Some(Order::Receipt(receipt)) => {
                    ensure!(receipt.refusal.is_none(), "{receipt:?}");
                    counts.receipts.fetch_add(1, Relaxed);
                }
                _ => {}
            }
        }
        if !answers.is_empty() {
            send(answers)?;
        }
    }
}

impl SimulatedWorkers {
    /// Starts the workers and waits until they are online. They end when the result is dropped.
    pub fn join(lab: &crate::harness::Lab, workers: usize) -> Result<Self> {
        Self::start(lab, workers, false)
    }

    /// Like [`Self::join`], but the stronger entrant tends to win.
    pub fn with_strengths(lab: &crate::harness::Lab, workers: usize) -> Result<Self> {
        Self::start(lab, workers, true)
    }

    fn start(lab: &crate::harness::Lab, workers: usize, has_strengths: bool) -> Result<Self> {
        let url: JoinUrl = lab.token("worker").parse()?;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let (counts, mut rng) = (Arc::<Counts>::default(), SeededRng::new(1));
        let samples = (0..workers.min(32))
            .map(|_| sample_game(&mut rng, PLIES))
            .collect::<Result<Vec<_>>>()?;
        let first_wins = has_strengths
            .then(|| sample_game(&mut rng, PLIES - 1))
            .transpose()?;
        for (number, usual) in (0..workers).zip(samples.into_iter().cycle()) {
            let (url, counts) = (url.clone(), counts.clone());
            let games = Games {
                usual,
                first_wins: first_wins.clone(),
                rng: SeededRng::new(number as u64),
            };
            runtime.spawn(async move {
                // Start them a millisecond apart, or their TLS handshakes would queue up and time
                // out.
                tokio::time::sleep(Duration::from_millis(number as u64)).await;
                if let Err(error) = work(number, url, games, &counts).await {
                    eprintln!("simulated worker {number}: {error}");
                    counts.losses.fetch_add(1, Relaxed);
                }
            });
        }
        lab.wait_for_workers(workers);
        Ok(Self {
            _runtime: runtime,
            counts,
        })
    }

    pub fn receipts(&self) -> u64 {
        self.counts.receipts.load(Relaxed)
    }

    pub fn losses(&self) -> u64 {
        self.counts.losses.load(Relaxed)
    }

    /// Waits until this many reports have been acknowledged. Returns the time and the actual count.
    pub fn reach(&self, receipts: u64) -> Result<(Instant, u64)> {
        let mut last_change = (Instant::now(), self.receipts());
        while self.receipts() < receipts {
            std::thread::sleep(Duration::from_millis(2));
            if self.receipts() != last_change.1 {
                last_change = (Instant::now(), self.receipts());
            }
            ensure!(
                last_change.0.elapsed() < Duration::from_secs(120),
                "no more results are being stored"
            );
        }
        Ok((Instant::now(), self.receipts()))
    }

    /// Results stored a second, from one count of receipts to another.
    pub fn rate_between(&self, from: u64, to: u64) -> Result<f64> {
        let (began, before) = self.reach(from)?;
        let (ended, after) = self.reach(to.max(before + 1))?;
        Ok((after - before) as f64 / (ended - began).as_secs_f64())
    }
}
