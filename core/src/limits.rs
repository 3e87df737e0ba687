//! Sizes past which input is refused. Each lies well above real use.

/// Brains in one tournament.
pub const MAX_BRAINS: usize = 10_000;
/// Slots of one worker.
pub const MAX_SLOTS: u32 = 4096;
/// Games in one match.
pub const MAX_GAMES: u32 = 1_000_000_000;
/// Characters in the name of a brain, tournament, ladder, worker or token.
pub const MAX_NAME: usize = 200;
/// Plies in one game, whatever `max_plies` says.
pub const MAX_PLIES: u32 = 100_000;
/// Bytes in one gRPC message.
pub const MAX_MESSAGE: usize = 32 << 20;
/// Bytes in one uploaded file, and in all the files of one brain.
pub const MAX_UPLOAD: u64 = 2 << 30;
/// Bytes that one archive may unpack to.
pub const MAX_UNPACKED: u64 = 512 << 20;
/// Files of one brain.
pub const MAX_FILES: usize = 10_000;
/// Bytes of one line from a brain; the rest is dropped.
pub const MAX_LINE: usize = 64 << 10;
/// Bytes kept of the message that explains a forfeit.
#[doc(hidden)]
pub const MAX_INCIDENT: usize = 8 << 10;
/// Bytes kept of a forfeiting brain's dialogue, and of its standard error.
pub const MAX_LOG_TAIL: usize = 16 << 10;
/// Bytes kept of a brain's dialogue in one game when all of it is logged.
#[doc(hidden)]
pub const MAX_DIALOGUE: usize = 4 << 20;
/// Bytes in all the files of an entrant's upload, once unpacked.
pub const MAX_ENTRY: u64 = 64 << 20;
/// Files of an entrant's upload.
pub const MAX_ENTRY_FILES: usize = 1000;
/// A tournament's weight when several share the workers.
#[doc(hidden)]
pub const MAX_PRIORITY: u32 = 1000;
/// The Elo of a league's anchor lies between minus this and this.
#[doc(hidden)]
pub const MAX_ANCHOR: f64 = 10_000.0;
/// A level lies between minus this and this.
#[doc(hidden)]
pub const MAX_LEVEL: i32 = 1000;

// Games of referee programs. Together these keep a game's report within MAX_MESSAGE.

/// Seats in one game.
#[doc(hidden)]
pub const MAX_SEATS: usize = 16;
/// Bytes in one line from a referee.
#[doc(hidden)]
pub const MAX_REFEREE_LINE: usize = 1 << 20;
/// Lines in one answer.
#[doc(hidden)]
pub const MAX_ANSWER_LINES: usize = 10_000;
/// Answers in one game. [`MAX_PLIES`] limits its asks.
#[doc(hidden)]
pub const MAX_ANSWERS: usize = 400_000;
/// Bytes in all the answers of one game. Each seat has an equal share.
#[doc(hidden)]
pub const MAX_ANSWER_BYTES: usize = 8 << 20;
/// Bytes in all the frames of one game.
#[doc(hidden)]
pub const MAX_FRAME_BYTES: usize = 10 << 20;
/// Figures that a referee gives for one seat.
#[doc(hidden)]
pub const MAX_STATS: usize = 32;
/// Characters in the name of such a figure.
#[doc(hidden)]
pub const MAX_STAT_NAME: usize = 40;
/// No score or stat is further from 0, so that sums of them, and of their squares, are finite.
#[doc(hidden)]
pub const LARGEST_FIGURE: f64 = 1e100;
/// Lines from a referee between two asks.
pub(crate) const MAX_LINES_BETWEEN_ASKS: usize = 1_000_000;
/// Bytes that a referee queues for one seat before it asks it.
pub(crate) const MAX_QUEUED: usize = 16 << 20;

/// The bytes of one move's principal variation that are kept. That is about 100 plies of chess.
#[doc(hidden)]
pub const MAX_PV: usize = 512;
/// The most cores that one brain may declare.
#[doc(hidden)]
pub const MAX_THREADS: u32 = 4096;
