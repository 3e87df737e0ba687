//! A tournament as it was submitted, with every default filled in.
//!
//! These types are stored as JSON, so a new field needs a default and none may be renamed.

use serde::{Deserialize, Serialize};

use crate::brains::brain::Brain;
use crate::referee::Conditions;
use crate::referee::time_control::TimeControl;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tournament {
    pub name: String,
    /// The format's canonical spec.
    pub format: String,
    /// Games in each match. `None` leaves it to the format: two, or no cap for a sequential test.
    pub games: Option<u32>,
    pub alternate: bool,
    pub rated: bool,
    pub ladder: String,
    pub seed: u64,
    /// The tournament's weight when several share the workers, from 1.
    pub priority: u32,
    pub openings: Openings,
    pub conditions: Conditions,
    /// Left out of the JSON, since each brain is stored separately.
    #[serde(skip)]
    pub brains: Vec<Brain>,
    /// The coordinator replaces this with brains before it stores the tournament.
    #[serde(skip)]
    pub entrants: Option<Entrants>,
}

/// The ladder of a tournament that names none.
pub const DEFAULT_LADDER: &str = "default";

/// Stands for each entrant's latest passing upload, with what the organiser sets for them all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entrants {
    /// How many of the tournament's other brains are listed before them.
    pub place: usize,
    pub options: Vec<(String, String)>,
    pub time: Option<TimeControl>,
    pub threads: u32,
    pub requires: Vec<String>,
    pub restart: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Openings {
    #[default]
    None,
    /// This many random plies, chosen by the seed.
    Random { plies: u32 },
    /// An uploaded book: one `Opening::to_line` on each line, in playing order. It starts over when
    /// it runs out.
    Book { digest: String },
}

impl Tournament {
    /// A rated round robin with every default.
    pub fn new(
        name: impl Into<String>,
        conditions: Conditions,
        brains: Vec<Brain>,
        seed: u64,
    ) -> Self {
        Self {
            name: name.into(),
            format: "round-robin".to_owned(),
            games: None,
            alternate: true,
            rated: true,
            ladder: DEFAULT_LADDER.to_owned(),
            seed,
            priority: 1,
            openings: Openings::None,
            conditions,
            brains,
            entrants: None,
        }
    }

    /// Replaces the `entrants` placeholder with `brains`, and returns the index of the first of
    /// them.
    pub fn enrol(&mut self, brains: Vec<Brain>) -> usize {
        let place = self.entrants.take().map_or(0, |entrants| entrants.place);
        let place = place.min(self.brains.len());
        self.brains.splice(place..place, brains);
        place
    }
}
