//! The settings of a tournament that `Tournament`, `Conditions` and `Brain` do not have. Those types
//! were released with all their fields public, and so cannot grow.
//!
//! These types are stored as JSON, so a new field needs a default and none may be renamed.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::brains::brain::ProtocolKind;
use crate::commit::Commit;
use crate::coursework::Coursework;
use crate::tournament::{Entrants, formats};

use crate::tournament::tuning::Parameter;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Extras {
    /// A tournament gets only the slots that those of a higher level cannot use.
    pub level: i32,
    /// The speed, in nodes a second, for which the clocks are meant.
    pub scale_nps: Option<u64>,
    /// Keep each move's principal variation.
    pub keep_pv: bool,
    /// Hold every program to its declared cores. An entrant's upload is held anyway.
    pub hold_cores: bool,
    /// The bytes that a Gomocup brain may keep in the folder of `INFO folder`.
    pub lasting_folder: Option<u64>,
    /// The games of a match that share an opening. `None` is 2 if the sides alternate, or else 1.
    pub repeat: Option<u32>,
    /// The matches of a table get different openings.
    pub own_openings: bool,
    /// A pause before each game of a slot but its first.
    pub wait: Duration,
    pub syzygy_rule: SyzygyRule,
    pub coursework: Coursework,
    /// The options that the format `spsa` tunes.
    pub parameters: Vec<Parameter>,
    /// Students play under pseudonyms.
    pub pseudonyms: bool,
    /// Whether entrants' brains may run on their own machines. `None` allows it unless they have a
    /// harness.
    pub dial_in: Option<bool>,
    /// How long to wait for such a brain while it is absent. `None` is the default time.
    pub dial_in_wait: Option<Duration>,
    /// Entrants upload to it.
    pub open: bool,
    /// In milliseconds since 1970. An upload that comes after it is late.
    pub deadline: Option<i64>,
    pub uploads: Uploads,
    /// By the brain's name. A brain with every default is left out.
    pub brains: BTreeMap<String, BrainExtras>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BrainExtras {
    /// The node count that its `bench` must give.
    pub bench: Option<u64>,
    /// The commit from which it is built.
    pub commit: Option<Commit>,
    /// It thinks on its opponent's time.
    pub ponder: bool,
    /// Its scores are from the first side's point of view, and not from its own.
    pub white_pov: bool,
    /// Lines to send before the handshake.
    pub init: Vec<String>,
    /// It is a baseline. A student passes by taking this share of the points against it.
    pub pass: Option<f64>,
    /// The Elo at which a league pins its rating.
    pub anchor: Option<f64>,
}

/// How an open tournament treats uploads. A client sets only the protocol.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Uploads {
    pub protocol: Option<ProtocolKind>,
    /// What the organiser has set for every upload.
    pub entrants: Entrants,
    /// The tournament has not begun, and has only the organiser's brains so far.
    pub are_awaited: bool,
    /// For a final: the open league whose uploads play in it.
    pub league: Option<u64>,
}

/// Narrows adjudication by tablebases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SyzygyRule {
    /// Only positions with at most this many pieces, kings included.
    pub pieces: Option<u32>,
    /// A win counts even if the fifty-move rule would come first.
    pub ignore_fifty: bool,
    pub skip_wins: bool,
    pub skip_draws: bool,
}

impl BrainExtras {
    /// Whether a worker builds and benches it ahead of its games. A failure then stops the
    /// tournament, and loses no game.
    pub fn needs_proof(&self) -> bool {
        self.bench.is_some() || self.commit.is_some()
    }
}

impl Extras {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn of_brain(&self, name: &str) -> &BrainExtras {
        static NONE: LazyLock<BrainExtras> = LazyLock::new(BrainExtras::default);
        self.brains.get(name).unwrap_or(&NONE)
    }

    pub fn set_brain(&mut self, name: &str, extras: BrainExtras) {
        match extras == BrainExtras::default() {
            true => self.brains.remove(name),
            false => self.brains.insert(name.to_owned(), extras),
        };
    }

    /// Refuses openings, tablebase rules and lines that cannot be used. `has_board` is false in a
    /// game with a referee.
    pub fn check_play(&self, has_board: bool, has_syzygy: bool) -> Result<(), &'static str> {
        let mut lines = self.brains.values().flat_map(|brain| &brain.init);
        let mut passes = self.brains.values().filter_map(|brain| brain.pass);
        let sets_engine = |brain: &BrainExtras| brain.white_pov || !brain.init.is_empty();
        let needs_board = self.repeat.is_some()
            || self.own_openings
            || !self.wait.is_zero()
            || self.brains.values().any(sets_engine);
        if needs_board && !has_board {
            Err("repeat, own_openings, wait, white_pov and init are not for games with a referee")
        } else if self.repeat == Some(0) {
            Err("repeat must be at least 1")
        } else if !self.parameters.is_empty() && self.repeat.is_some_and(|it| it % 2 == 1) {
            Err("both games of a tune's pair need the same opening, so repeat must be even")
        } else if self.syzygy_rule != SyzygyRule::default() && !has_syzygy {
            Err("syzygy_rule needs the tablebases that syzygy names")
        } else if passes.any(|share| !(share > 0.0 && share <= 1.0)) {
            Err("pass is a share of the points, above 0 and at most 1")
        } else if lines.any(|line| line.contains(char::is_control)) {
            Err("a line of init has a control character")
        } else {
            Ok(())
        }
    }

    /// Refuses an open tournament that could never begin.
    pub fn check_open(&self, format: &str) -> Result<(), &'static str> {
        if !self.open && self.deadline.is_some() {
            Err("a deadline is for uploads, so it needs open")
        } else if self.open && (formats::is_tune(format) || formats::is_sequential_test(format)) {
            Err("a tune or a sequential test has its own brains, and cannot be open")
        } else if self.open && self.deadline.is_none() && !formats::is_league(format) {
            Err("an open tournament starts at its deadline; give one, or choose the format league")
        } else {
            Ok(())
        }
    }

    /// Turns the settings of the league with this number into those of its final.
    pub fn close_uploads(&mut self, league: u64) {
        self.uploads = Uploads {
            league: self.open.then_some(league),
            ..Uploads::default()
        };
        (self.open, self.deadline) = (false, None);
    }

    /// A brain that dials in would go round the entrants' harness, so that takes the organiser's word.
    pub fn takes_dial_in(&self) -> bool {
        (self.dial_in).unwrap_or_else(|| self.coursework.for_entrants().is_none())
    }

    /// Refuses pondering and PVs where they cannot work.
    pub fn check_searches(&self, has_board: bool, freezes: bool) -> Result<(), &'static str> {
        if freezes && self.brains.values().any(|brain| brain.ponder) {
            Err("ponder does not go with freeze, which suspends the brain that is not on move")
        } else if self.keep_pv && !has_board {
            Err("keep_pv is not for games with a referee, whose searches are not kept")
        } else {
            Ok(())
        }
    }

    /// Whether a worker that ignored these settings would play other games.
    pub fn concern_workers(&self) -> bool {
        let level = self.level;
        let mut played = self.clone();
        played.brains.retain(|_, brain| {
            // Only the coordinator reads these.
            brain.pass = None;
            brain.anchor = None;
            *brain != BrainExtras::default()
        });
        played
            != Self {
                level,
                coursework: self.coursework.clone(),
                // Older workers played classes, and still may. The standings warn of their games.
                hold_cores: self.hold_cores,
                repeat: self.repeat,
                own_openings: self.own_openings,
                open: self.open,
                deadline: self.deadline,
                uploads: self.uploads.clone(),
                pseudonyms: self.pseudonyms,
                dial_in: self.dial_in,
                dial_in_wait: self.dial_in_wait,
                ..Self::default()
            }
    }
}
