//! The rules, protocols, referee, tournament formats and ratings of matchfarm, a tournament farm
//! for game-playing programs ("brains").
//!
//! This crate makes the decisions and does no I/O. It opens no socket or file and never reads a
//! clock: callers hand in bytes and times.
//!
//! | Module | Holds |
//! | --- | --- |
//! | [`tournament`] | A tournament's definition, its formats, standings and ratings. |
//! | [`books`], [`records`] | Opening books and game records, such as PGN and SGF. |
//! | [`brains`] | A brain's definition, the built-in brains, and the engine protocols. |
//! | [`referee`] | Playing one game on the clock, and its outcome for each seat. |
//! | [`rules`] | The games, behind the `Game` and `Position` traits. |
//! | [`input`] | What users type and save: text, units and specs. |
//! | [`key`], [`limits`], [`random`] | A game's place in its tournament, size limits, and seeded randomness. |
//!
//! # Check moves against the rules
//!
//! A game is named by a *spec*: its name, and perhaps options after a colon.
//!
//! ```
//! use matchfarm_core::rules::game::Winner;
//! use matchfarm_core::rules::games;
//!
//! let mut position = games::parse("gomoku:size=9")?.start(None)?;
//! for text in ["a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2"] {
//!     position.play_text(text)?;
//! }
//! assert!(position.play_text("a1").is_err(), "the point is taken");
//! position.play_text("e1")?;
//! assert_eq!(position.winner(), Some(Winner::First));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Referee a game
//!
//! Here two built-in brains play. An engine is a [`referee::player::Player`] too.
//!
//! ```
//! use std::sync::Arc;
//! use std::time::{Duration, Instant};
//!
//! use matchfarm_core::brains::builtin;
//! use matchfarm_core::referee::{self, Conditions, GameSetup};
//! use matchfarm_core::rules::{games, opening::Opening};
//!
//! struct WallClock(Instant);
//!
//! impl builtin::Clock for WallClock {
//!     fn now(&self) -> Duration {
//!         self.0.elapsed()
//!     }
//! }
//!
//! let clock = Arc::new(WallClock(Instant::now()));
//! let mut first = builtin::player("search:depth=9", clock.clone())?;
//! let mut second = builtin::player("search:depth=9", clock)?;
//! let setup = GameSetup {
//!     game: &games::parse("tictactoe")?,
//!     conditions: &Conditions::new("tictactoe"),
//!     times: ["60s/move".parse()?; 2],
//!     opening: &Opening::default(),
//!     seed: 1,
//!     tablebase: None,
//! };
//! let played = referee::play(&setup, [&mut *first, &mut *second], &mut ())?;
//!
//! // Perfect play is a draw.
//! assert!(played.outcome().seats.iter().all(|seat| seat.score == 0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Run a tournament
//!
//! A competition draws tables of matches, and takes in results in any order. Entrants are numbered
//! from 0. In this Swiss tournament, the entrant with the higher number wins every game.
//!
//! ```
//! use matchfarm_core::referee::{Outcome, played::{Reason, Verdict}};
//! use matchfarm_core::rules::game::Winner;
//! use matchfarm_core::tournament::competition::{Competition, Plan};
//!
//! let mut competition = Competition::new(Plan {
//!     format: "swiss:rounds=3".into(),
//!     games: Some(1),
//!     alternate: true,
//!     seed: 1,
//!     ratings: vec![None; 8],
//! })?;
//! while let Some(round) = competition.next_tables().pop() {
//!     competition.add_table(round.clone());
//!     for number in 0..round.match_count() {
//!         let game = round.key.match_key(number).game(0);
//!         let seats = competition.seating(game).expect("the game is drawn").entrants;
//!         let winner = if seats[0] > seats[1] { Winner::First } else { Winner::Second };
//!         let verdict = Verdict { winner: Some(winner), reason: Reason::Rules };
//!         competition.record_outcome(game, &Outcome::of_board_game(verdict, false, None));
//!     }
//! }
//! let best = &competition.standings()[0];
//! assert_eq!((best.entrant, best.points), (7, 3.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

pub mod books;
pub mod brains;
#[doc(hidden)]
pub mod commit;
mod compat;
#[doc(hidden)]
pub mod coursework;
#[doc(hidden)]
pub mod extras;
pub mod input;
pub mod key;
pub mod limits;
#[doc(hidden)]
pub mod pseudonyms;
pub mod random;
pub mod records;
pub mod referee;
pub mod rules;
#[doc(hidden)]
pub mod scaling;
#[doc(hidden)]
pub mod skew;
pub mod tournament;

pub use compat::modules::*;
