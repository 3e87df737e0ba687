//! One seat's use of the processor: its cores, its suspension off move, and what it used in a game.

use std::time::{Duration, Instant};

use matchfarm_core::brains::brain::Brain;
use matchfarm_core::referee::details::Usage;
use matchfarm_core::referee::player::Failure;

use crate::clock::Stopwatch;
use crate::os::{CoreShare, TreeHandle};
use crate::program::process::Process;

/// What a brain may use off move without a warning. It covers a runtime's start and its compiler.
const OFF_MOVE_ALLOWANCE: Duration = Duration::from_secs(1);

pub(super) struct CpuAccount {
    tree: TreeHandle,
    threads: usize,
    /// The tournament has `freeze`.
    always_freezes: bool,
    pub ponders: bool,
    held_to: Vec<usize>,
    is_off_move: bool,
    /// Another brain thought for long when this one was last off move.
    was_interrupted: bool,
    usage: Option<Usage>,
    game_began: Instant,
    /// For how long in this game its process was starting, while other seats may have been asked.
    starting: Duration,
    has_hogged: bool,
    has_run_off_move: bool,
}

impl CpuAccount {
    /// `stopwatch` is the brain's own.
    pub(super) fn new(brain: &Brain, stopwatch: &Stopwatch, always_freezes: bool) -> Self {
        let (tree, threads) = (stopwatch.tree(), brain.threads.max(1) as usize);
        let held_to = Vec::new();
        tree.set_share(CoreShare { threads, held_to });
        Self {
            tree,
            threads,
            always_freezes,
            ponders: false,
            held_to: Vec::new(),
            is_off_move: false,
            was_interrupted: false,
            usage: None,
            game_began: Instant::now(),
            starting: Duration::ZERO,
            has_hogged: false,
            has_run_off_move: false,
        }
    }

    pub(super) fn cores(&self) -> &[usize] {
        &self.held_to
    }

    /// Holds the running `process` and later ones to `cores`. With none, the brain is not held.
    pub(super) fn hold(&mut self, cores: Vec<usize>, process: Option<&mut Process>) {
        if cores != self.held_to {
            self.held_to.clone_from(&cores);
            let (threads, held_to) = (self.threads, cores.clone());
            self.tree.set_share(CoreShare { threads, held_to });
            // If the supervisor is gone, the next exchange finds that out.
            let _ = process.map(|it| it.tree.move_to(cores));
        }
    }

    /// Suspends or resumes the brain, as far as it must be.
    ///
    /// Suspending it for every move would slow quick games several times over. So a held brain is
    /// left to the stopwatch of the brain on move, which interrupts it once that move is slow. Only
    /// after such a move is it suspended ahead of the next.
    pub(super) fn set_off_move(
        &mut self,
        is_off_move: bool,
        process: Option<&mut Process>,
    ) -> Result<(), Failure> {
        let must_yield = !self.held_to.is_empty() && !self.ponders;
        let Some(process) = process.filter(|_| must_yield || self.always_freezes) else {
            return Ok(());
        };
        if std::mem::replace(&mut self.is_off_move, is_off_move) == is_off_move {
            return Ok(());
        }
        if !is_off_move {
            self.was_interrupted = !self.tree.may_interrupt();
        }
        self.tree.allow_interruption(is_off_move && must_yield);
        let frozen = is_off_move && (self.always_freezes || self.was_interrupted);
        match self.tree.note_frozen(frozen) == frozen {
            true => Ok(()),
            false => process.set_frozen(frozen),
        }
    }

    /// Call it once the brain's process is gone.
    pub(super) fn forget_process(&mut self) {
        self.tree.clear();
        self.is_off_move = false;
    }

    pub(super) fn begin_game(&mut self) {
        (self.usage, self.game_began, self.starting) = (None, Instant::now(), Duration::ZERO);
    }

    /// Call it at a process's first answer, if its start was not waited for.
    pub(super) fn note_started(&mut self) {
        self.starting = self.game_began.elapsed();
    }

    /// Adds to this game what `process` has used since it was last counted.
    pub(super) fn count(&mut self, process: Option<&mut Process>, stopwatch: &Stopwatch) {
        let Some(process) = process else { return };
        let Some(more) = process.tree.take_usage() else {
            return;
        };
        let usage = self.usage.get_or_insert_default();
        usage.cpu += more.cpu;
        usage.peak_memory = usage.peak_memory.max(more.peak_memory);
        self.has_hogged |= process.tree.has_hogged();
        let entitled = (stopwatch.on_move() + self.starting).saturating_mul(self.threads as u32);
        let is_free = self.held_to.is_empty() && !self.ponders;
        self.has_run_off_move |=
            is_free && usage.cpu > entitled + entitled / 2 + OFF_MOVE_ALLOWANCE;
    }

    /// `None` unless a program of this machine has been counted in this game.
    pub(super) fn usage(&self) -> Option<Usage> {
        self.usage
    }

    /// A warning if it has used more than it declared. It has no figure, so that it is stored once.
    pub(super) fn notice(&self) -> Option<String> {
        let declared = || format!("more cores than it declared (threads = {})", self.threads);
        Some(match (self.has_hogged, self.held_to.is_empty()) {
            (true, false) => format!(
                "it tries to use {}; it is held to those, so its extra threads or processes only \
                 slow it", declared()
            ),
            (true, true) => format!(
                "it uses {}, which slows other brains; raise threads, or set hold_cores, which \
                 classes and leagues have by default", declared()
            ),
            (false, _) if self.has_run_off_move => {
                "it uses far more CPU time than its moves take, as when it thinks on its opponent's \
                 time; hold_cores or freeze prevents that"
                    .to_owned()
            }
            (false, _) => return None,
        })
    }
}
