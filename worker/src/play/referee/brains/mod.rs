//! The brains of a referee's game, on this machine or at the other end of a socket.

mod asking;
mod random;
mod seat;

use std::sync::Arc;

use matchfarm_core::brains::adapted::AdaptedBrains;
use matchfarm_core::brains::brain::Brain;
use matchfarm_core::referee::details::Usage;
use matchfarm_core::referee::player::{Evidence, Failure};
use matchfarm_core::referee::program::{Brains, Reply, Request};
use matchfarm_core::referee::{Conditions, Void};
use matchfarm_core::rules::game::Game;

use self::asking::ask_at_once;
use self::seat::{Place, SeatBrain};
use crate::abort::Abort;
use crate::clock::{RunsOn, Stopwatch};
use crate::os::TreeHandle;
use crate::play::held_cores::{HeldCores, held_threads};
use crate::play::host::Host;
use crate::play::local_player::BuiltinClock;

/// The brains of one game after another. Call [`Self::begin_game`] before each, and
/// [`Self::end_game`] after it. Dropping it ends them.
pub struct LocalBrains {
    place: Arc<Place>,
    seats: Vec<Option<SeatBrain>>,
    /// How many cores the brains that think at once may fill.
    cores: usize,
    /// Every program is held to its declared cores, and not only uploads.
    holds_all: bool,
    held_cores: HeldCores,
    abort: Abort,
    has_voided: bool,
}

impl LocalBrains {
    pub fn new(host: &Arc<Host>, conditions: Arc<Conditions>) -> Self {
        Self {
            place: Arc::new(Place {
                host: host.clone(),
                tournament: String::new(),
                conditions,
            }),
            seats: Vec::new(),
            cores: host.cores,
            holds_all: false,
            held_cores: HeldCores::default(),
            abort: Abort::default(),
            has_voided: false,
        }
    }

    pub(crate) fn in_tournament(mut self, tournament: &str) -> Self {
        tournament.clone_into(&mut Arc::make_mut(&mut self.place).tournament);
        self
    }

    /// Seats the brains. The caller itself answers for a seat that has none. `seed` is for the
    /// built-in brains.
    pub fn begin_game(&mut self, brains: &[Option<Arc<Brain>>], seed: u64, abort: &Abort) {
        let mut earlier = Vec::from_iter(self.seats.drain(..).flatten());
        let mut seat = |brain: &Arc<Brain>| match earlier.iter().position(|it| it.brain == *brain) {
            Some(index) => earlier.swap_remove(index),
            None => SeatBrain::new(&self.place, brain.clone()),
        };
        self.seats = brains.iter().map(|it| it.as_ref().map(&mut seat)).collect();
        // Brains that sit this game out give up their memory and connections before others start.
        drop(earlier);

        let tree = |seat: &Option<SeatBrain>| seat.as_ref().map(|it| it.stopwatch.tree());
        let trees = Vec::from_iter(self.seats.iter().map(|it| tree(it).unwrap_or_default()));
        let held =
            |it: &Option<Arc<Brain>>| it.as_ref().map_or(0, |it| held_threads(it, self.holds_all));
        let threads = Vec::from_iter(brains.iter().map(held));
        let cores = self.held_cores.deal(&threads, self.cores);
        for (number, (seat, cores)) in self.seats.iter_mut().zip(cores).enumerate() {
            if let Some(seat) = seat {
                let mut opponents = trees.clone();
                opponents.remove(number);
                seat.join_game(number, opponents, cores, seed, abort);
            }
        }
        (self.abort, self.has_voided) = (abort.clone(), false);
    }

    /// The seated brains as `game` needs them: in the built-in referee's games programs speak the
    /// native protocol, and `builtin:mcts` plays.
    pub fn adapted<'a>(&'a mut self, game: &'a dyn Game, seed: u64) -> AdaptedBrains<'a> {
        let brains = self.seats.iter().map(|it| Some(it.as_ref()?.brain.clone()));
        let (brains, conditions) = (Vec::from_iter(brains), self.place.conditions.clone());
        let clock = BuiltinClock(Stopwatch::new(RunsOn::ThisThread), self.abort.clone());
        AdaptedBrains::new(self, game, &brains, &conditions, seed, Arc::new(clock))
    }

    /// Waits until the brains that do not stay running have ended. None stays after a void game.
    pub fn end_game(&mut self, was_finished: bool) {
        for seat in self.seats.iter_mut().flatten() {
            match was_finished {
                true => seat.await_exit(),
                false => seat.stop(),
            }
        }
    }

    /// What the submitter should know of a seat's brain.
    pub fn notices(&self, seat: usize) -> Vec<String> {
        self.seats[seat]
            .as_ref()
            .map(SeatBrain::notices)
            .unwrap_or_default()
    }

    /// The digest of a seat's program, if that was found on this machine rather than shipped.
    pub(super) fn digest(&self, seat: usize) -> Option<String> {
        self.seats[seat].as_ref()?.digest.clone()
    }

    /// Whether the game was voided here, and not by its referee.
    pub(super) fn has_voided(&self) -> bool {
        self.has_voided || self.abort.is_triggered()
    }

    /// What each seat's program used until its part in the game was over.
    pub(super) fn usage(&self) -> Vec<Option<Usage>> {
        Vec::from_iter(self.seats.iter().map(|it| it.as_ref()?.cpu.usage()))
    }

    /// Takes effect from the next game.
    pub(super) fn set_cores(&mut self, cores: usize, holds_all: bool) {
        (self.cores, self.holds_all) = (cores, holds_all);
    }

    /// The brains' processes, unless one is remote or has several threads.
    pub(super) fn pinnable(&self) -> Option<Vec<TreeHandle>> {
        let pinnable = |seat: &SeatBrain| {
            let is_plain = seat.brain.threads == 1 && seat.brain.remote().is_none();
            is_plain.then(|| seat.stopwatch.tree())
        };
        self.seats.iter().flatten().map(pinnable).collect()
    }

    /// Closes the connections to remote brains, except those that the host keeps.
    pub(super) fn close_connections(&mut self) {
        let remote = self
            .seats
            .iter_mut()
            .flatten()
            .filter(|it| it.brain.remote().is_some());
        remote.for_each(SeatBrain::stop);
    }

    /// Connects to a remote brain, only to see that it is there.
    pub(crate) fn dial(mut self, brain: Arc<Brain>) -> Result<(), Failure> {
        self.begin_game(&[Some(brain)], 0, &Abort::default());
        self.start(0, false)
    }

    /// How many of the first `requests` can think at once. It is at least one.
    fn wave_length(&self, requests: &[Request<'_>]) -> usize {
        let (mut used, mut held) = (0, Vec::new());
        let fits = |request: &&Request<'_>| {
            let Some(seat) = &self.seats[request.seat] else {
                return true;
            };
            let was_empty = used == 0;
            used += seat.cores();
            let shares_core = seat.cpu.cores().iter().any(|core| held.contains(core));
            held.extend_from_slice(seat.cpu.cores());
            was_empty || used <= self.cores && !shares_core
        };
        requests.iter().take_while(fits).count()
    }

    fn note_void<T>(&mut self, outcome: &Result<T, Failure>) {
        self.has_voided |= matches!(outcome, Err(Failure::Void(_)));
    }
}

impl Brains for LocalBrains {
    fn start(&mut self, seat: usize, reuse: bool) -> Result<(), Failure> {
        let started = self.seats[seat]
            .as_mut()
            .map_or(Ok(()), |it| it.start(reuse));
        self.note_void(&started);
        started
    }

    fn ask(&mut self, mut requests: &[Request<'_>]) -> Vec<Result<Reply, Failure>> {
        // A brain that is out must not take a core from those that play on.
        self.seats
            .iter_mut()
            .flatten()
            .for_each(SeatBrain::await_exit);
        let mut replies = Vec::with_capacity(requests.len());
        while !requests.is_empty() {
            let wave;
            (wave, requests) = requests.split_at(self.wave_length(requests));
            ask_at_once(&mut self.seats, wave, &self.abort, &mut replies);
        }
        replies.iter().for_each(|reply| self.note_void(reply));
        replies
    }

    fn release(&mut self, seat: usize, last_lines: &str, has_failed: bool) {
        self.seats[seat].iter_mut().for_each(SeatBrain::count_usage);
        match &mut self.seats[seat] {
            Some(seat) if has_failed => seat.stop(),
            Some(seat) => seat.release(last_lines),
            None => {}
        }
    }

    fn evidence(&mut self, seat: usize) -> Evidence {
        self.seats[seat]
            .as_mut()
            .map(SeatBrain::evidence)
            .unwrap_or_default()
    }

    fn how_it_ended(&mut self, seat: usize) -> Option<String> {
        self.seats[seat].as_mut()?.process()?.how_it_ended()
    }

    fn take_dialogue(&mut self, seat: usize) -> Option<String> {
        self.seats[seat].as_mut()?.channel.take_log()
    }

    fn check(&self) -> Result<(), Void> {
        self.abort.check().map_err(|it| Void(it.to_string()))
    }
}
