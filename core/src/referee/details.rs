//! What is known of a game besides its [`PlayedGame`](super::played::PlayedGame), which was
//! released with all its fields public and so cannot grow.

use std::fmt;
use std::time::Duration;

use crate::input::units::size_text;
use crate::rules::game::Side;

/// What a brain said of the search behind one move. A figure that it did not give is 0.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Search {
    pub nodes: u64,
    /// Nodes a second.
    pub nps: u64,
    /// The selective depth: that of the longest line that it looked at.
    pub seldepth: u32,
    /// How full its hash table is, in thousandths.
    pub hashfull: u32,
    /// The positions that it found in tablebases.
    pub tbhits: u64,
    /// The principal variation: legal moves in canonical notation, separated by spaces. It is empty
    /// unless the tournament keeps them.
    pub pv: String,
}

impl Search {
    /// The names of [`Search::figures`], in JSON.
    pub const FIGURES: [&str; 5] = ["nodes", "nps", "seldepth", "hashfull", "tbhits"];

    pub fn is_empty(&self) -> bool {
        self.figures() == [0; 5] && self.pv.is_empty()
    }

    pub fn figures(&self) -> [u64; 5] {
        let (seldepth, hashfull) = (self.seldepth.into(), self.hashfull.into());
        [self.nodes, self.nps, seldepth, hashfull, self.tbhits]
    }

    pub fn from_figures([nodes, nps, seldepth, hashfull, tbhits]: [u64; 5]) -> Self {
        Self {
            nodes,
            nps,
            seldepth: seldepth.try_into().unwrap_or(0),
            hashfull: hashfull.try_into().unwrap_or(0),
            tbhits,
            pv: String::new(),
        }
    }
}

/// How often a brain pondered in a game, and how often on the move that was then played.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PonderCount {
    pub guesses: u32,
    pub hits: u32,
}

impl PonderCount {
    /// Whether a game of this length can have it.
    pub fn fits(self, plies: usize) -> bool {
        self.hits <= self.guesses && self.guesses as usize <= plies
    }
}

/// What the processes of one seat's brain used in a game.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// Processor time, on and off move.
    pub cpu: Duration,
    /// In bytes, counted as for the memory cap.
    pub peak_memory: u64,
}

impl fmt::Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cpu, memory) = (self.cpu, size_text(self.peak_memory));
        write!(formatter, "{cpu:.1?} of CPU time and {memory} of memory")
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct GameDetails {
    /// One entry for each move, or none at all if no brain told of its searches.
    pub searches: Vec<Search>,
    /// What the worker multiplied both clocks by, if the tournament scales them.
    pub scale_factor: Option<f64>,
    /// The first and the second side's.
    pub pondering: [PonderCount; 2],
    /// By seat, or empty. Only programs on a worker are measured.
    pub usage: Vec<Option<Usage>>,
}

impl GameDetails {
    /// `None` if the brain said nothing of the search for that move.
    pub fn search(&self, ply: usize) -> Option<&Search> {
        self.searches.get(ply).filter(|search| !search.is_empty())
    }

    /// `None` if that side never pondered on a move that it named.
    pub fn pondering(&self, side: Side) -> Option<PonderCount> {
        Some(self.pondering[side.index()]).filter(|count| count.guesses > 0)
    }
}
