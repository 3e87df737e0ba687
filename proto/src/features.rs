//! The fixes and abilities that a worker may have beyond version 0.1.0.
//!
//! A worker names its features in `Hello`. So the protocol's number need not rise, and older
//! workers can still play.

use strum::VariantArray;

/// The names are stored, so none may change.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Feature {
    /// Takes an engine's last exact score, and reads Gomocup engines' scores.
    ExactScores,
    /// Keeps an engine's count of moves to the next period in step with the referee's.
    BookPeriods,
    /// Tells an engine its game clock when each move has a limit too.
    MoveLimitWithClock,
    /// Accepts XBoard engines' draw claims, and allows for the castling rights that `edit` loses.
    XboardClaims,
    /// Tells a Gomocup engine a memory figure that it can use in full.
    ToldMemory,
    /// Lets a Go engine pass.
    GoPasses,
    /// Counts the time that short-lived threads and child processes wait for a CPU.
    ThreadWaits,
    /// Runs managed runtimes, `multiprocessing` and linked compilers in its sandbox.
    Runtimes,
    /// Checks options against the engine's declarations, and reports what it finds.
    Notices,
    /// Holds brains to their declared cores.
    HeldCores,
    /// Applies a margin or start-up allowance that is amended during a tournament.
    Amendments,
    /// Plays the games of referee programs, and others that have no two sides. A worker without it
    /// is never given one.
    Referees,
    /// Follows a tournament's `Extras`. A worker without it is never given a game that depends on
    /// them.
    Extras,
    /// Installs a course's packages. A worker without it is never given a brain that has them.
    Wheels,
    /// Calls dialled-in brains through the coordinator. A worker without it is never given one.
    DialIn,
}

/// What a worker names beside its features if its Python has OpenSpiel.
#[doc(hidden)]
pub const OPENSPIEL: &str = "openspiel";

impl Feature {
    /// The names of all features. This version's worker has them all.
    pub fn names() -> Vec<String> {
        let name = |&feature: &Self| <&str>::from(feature).to_owned();
        Self::VARIANTS.iter().map(name).collect()
    }

    pub fn is_among(self, names: &[String]) -> bool {
        names.iter().any(|name| name == <&str>::from(self))
    }

    /// The features that `names` lacks.
    pub fn lacking(names: &[String]) -> impl Iterator<Item = Self> {
        let all = Self::VARIANTS.iter().copied();
        all.filter(|feature| !feature.is_among(names))
    }
}
