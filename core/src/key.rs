//! The names of tables, matches and games within a tournament. None depends on arrival order.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A group, round or bracket. Stages count from 1 and tables within a stage from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TableKey {
    pub stage: u32,
    pub number: u32,
}

/// A match, counted from 0 within its table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MatchKey {
    pub table: TableKey,
    pub number: u32,
}

/// A game, counted from 0 within its match. Keys sort in schedule order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameKey {
    pub of_match: MatchKey,
    pub index: u32,
}

impl TableKey {
    pub fn match_key(self, number: u32) -> MatchKey {
        MatchKey {
            table: self,
            number,
        }
    }
}

impl MatchKey {
    pub fn game(self, index: u32) -> GameKey {
        GameKey {
            of_match: self,
            index,
        }
    }
}

impl GameKey {
    /// Stage, table, match and index.
    pub fn parts(self) -> [u32; 4] {
        let MatchKey { table, number } = self.of_match;
        [table.stage, table.number, number, self.index]
    }

    pub fn from_parts([stage, table, number, index]: [u32; 4]) -> Self {
        let table = TableKey {
            stage,
            number: table,
        };
        table.match_key(number).game(index)
    }
}

/// Stage, table, match and game, each counted from 1.
impl fmt::Display for GameKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [stage, rest @ ..] = self.parts();
        let [table, number, index] = rest.map(|part| u64::from(part) + 1);
        write!(f, "{stage}.{table}.{number}.{index}")
    }
}
