//! Whether a worker can play a game and run its brains, and how many of its slots that takes.

use std::collections::BTreeSet;

use matchfarm_core::brains::brain::{Brain, Program, Source};
use matchfarm_core::brains::executable::Header;
use matchfarm_core::coursework::Wheel;
use matchfarm_core::extras::Extras;
use matchfarm_core::input::units::size_text;
use matchfarm_core::referee::{Conditions, Seats};
use matchfarm_core::rules::capabilities::RefereeSource;
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::games;
use matchfarm_proto::v1::Hello;
use matchfarm_proto::{Feature, OPENSPIEL};

use crate::admission::referee_program;

/// What a brain or a game needs and a worker lacks. Anyone may read its text, so it names no address
/// or file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Lack<'a> {
    #[error("requires the label {0:?}")]
    Label(&'a str),
    #[error("is built for {0}")]
    Platform(&'a str),
    #[error("is a Windows program and needs --exe-runner")]
    ExeRunner,
    #[error("needs {0} cores for its threads")]
    Cores(u32),
    #[error("needs {} of memory{}", size_text(*.bytes), and_the_others(*.seats))]
    Memory { bytes: u64, seats: usize },
    #[error("listens only on the machine that it was submitted from")]
    Loopback,
    #[error("is an entrant's upload and needs a sandbox")]
    Sandbox,
    #[error("has a referee, and so needs a worker with a newer matchfarm")]
    Referees,
    #[error(
        "needs OpenSpiel; run `python3 -m pip install open_spiel` on a worker, and start that \
         worker again"
    )]
    OpenSpiel,
    #[error("has a referee that is built for {0}")]
    RefereePlatform(&'a str),
    #[error("has settings that need a worker with a newer matchfarm")]
    Extras,
    #[error("has the course's packages, and so needs a worker with a newer matchfarm")]
    Wheels,
    #[error("has the course's packages only for Python {0}")]
    Python(String),
    #[error("has dialled in, and so needs a worker with a newer matchfarm")]
    DialIn,
}

fn and_the_others(seats: usize) -> String {
    match seats {
        1 => String::new(),
        2 => ", as does its opponent".to_owned(),
        _ => format!(", as does each of the other {} seats", seats - 1),
    }
}

/// What a game asks of a worker, whoever plays it.
#[derive(Debug, Clone)]
pub(crate) struct GameNeeds {
    pub seats: usize,
    referee: Option<RefereeSource>,
    /// The referee's program, if it is a stored one.
    program: Option<Program>,
    /// The most seats that are asked at once. `None` until a referee's game has shown it.
    seats_at_once: Option<usize>,
    has_extras: bool,
    /// The names of the brains that think on their opponent's time.
    ponderers: BTreeSet<String>,
}

/// A worker counts as having at least one core a slot, since its operator chose that many slots.
fn cores(worker: &Hello) -> u32 {
    worker.cores.max(worker.slots)
}

/// The threads and memory that a brain takes on the worker itself.
fn demand(brain: &Brain, conditions: &Conditions) -> (u32, u64) {
    match brain.source {
        Source::Program(_) => (brain.threads, conditions.memory.unwrap_or(0)),
        Source::Builtin(_) | Source::Remote(_) | Source::Broken(_) => (1, 0),
    }
}

/// The platform that `program` is built for, if the worker cannot run that.
fn missing_platform<'a>(worker: &Hello, program: &'a Program) -> Option<&'a str> {
    let platform = program.platform.as_ref()?;
    (!worker.platforms.contains(platform)).then_some(platform)
}

fn lack_for_wheels(worker: &Hello, brain: &Brain) -> Option<Lack<'static>> {
    let mut pythons = Wheel::among(brain.files()).map(|it| it.python).peekable();
    pythons.peek()?;
    if !Feature::Wheels.is_among(&worker.features) {
        return Some(Lack::Wheels);
    }
    let (own, pythons) = (worker.python.as_deref()?, BTreeSet::from_iter(pythons));
    (!pythons.contains(own)).then(|| Lack::Python(Vec::from_iter(pythons).join(" and ")))
}

impl GameNeeds {
    /// Two sides, who think in turn.
    const BOARD: Self = Self {
        seats: 2,
        referee: None,
        program: None,
        seats_at_once: Some(1),
        has_extras: false,
        ponderers: BTreeSet::new(),
    };

    pub(crate) fn of_game(game: &dyn Game) -> Self {
        game.referee().map_or(Self::BOARD, |referee| Self {
            seats: referee.seats,
            referee: Some(referee.source.clone()),
            program: referee_program(game).ok().flatten(),
            seats_at_once: None,
            ..Self::BOARD
        })
    }

    pub(crate) fn with_extras(mut self, extras: &Extras) -> Self {
        self.has_extras = extras.concern_workers();
        let ponderers = extras.brains.iter().filter(|(_, brain)| brain.ponder);
        self.ponderers = ponderers.map(|(name, _)| name.clone()).collect();
        self
    }

    /// `spec` must have been admitted.
    pub(crate) fn of(spec: &str) -> Self {
        games::parse(spec).map_or(Self::BOARD, |game| Self::of_game(&*game))
    }

    pub(crate) fn has_referee(&self) -> bool {
        self.referee.is_some()
    }

    /// Takes in how many seats a reported game asked at once.
    pub(crate) fn note_seats_at_once(&mut self, reported: u32) {
        if self.has_referee() && reported > 0 {
            let reported = self.seats.min(reported as usize);
            self.seats_at_once = self.seats_at_once.max(Some(reported));
        }
    }

    /// Whether one of the referee's files has this digest.
    pub(crate) fn has_file(&self, digest: &str) -> bool {
        let mut files = self.program.iter().flat_map(|program| &program.files);
        files.any(|file| file.digest == digest)
    }

    /// Why the worker cannot referee the game.
    pub(crate) fn lack(&self, worker: &Hello) -> Option<Lack<'_>> {
        if self.has_extras && !Feature::Extras.is_among(&worker.features) {
            return Some(Lack::Extras);
        }
        let referee = self.referee.as_ref()?;
        if !Feature::Referees.is_among(&worker.features) {
            return Some(Lack::Referees);
        }
        let has_openspiel = || worker.features.iter().any(|name| name == OPENSPIEL);
        if *referee == RefereeSource::OpenSpiel && !has_openspiel() {
            return Some(Lack::OpenSpiel);
        }
        missing_platform(worker, self.program.as_ref()?).map(Lack::RefereePlatform)
    }

    /// Why none of the `workers` can referee the game. `None` if one can, or if there are none.
    pub(crate) fn lack_of_all<'a>(
        &self,
        workers: impl Iterator<Item = &'a Hello>,
    ) -> Option<Lack<'_>> {
        let lacks: Option<Vec<_>> = workers.map(|worker| self.lack(worker)).collect();
        // What an upgraded worker lacks is the more useful to know.
        (lacks?.into_iter()).min_by_key(|lack| matches!(lack, Lack::Referees | Lack::Extras))
    }

    /// Why the worker cannot run the brain in this game.
    pub(crate) fn brain_lack<'a>(
        &self,
        worker: &Hello,
        brain: &'a Brain,
        conditions: &Conditions,
    ) -> Option<Lack<'a>> {
        let is_missing = |label: &&String| !worker.labels.contains(label);
        if let Some(label) = brain.requires.iter().find(is_missing) {
            return Some(Lack::Label(label));
        }
        let ((threads, bytes), seats) = (demand(brain, conditions), self.seats);
        if threads > cores(worker) {
            return Some(Lack::Cores(threads));
        }
        if bytes > worker.memory_bytes / seats as u64 {
            return Some(Lack::Memory { bytes, seats });
        }
        if let Some(lack) = lack_for_wheels(worker, brain) {
            return Some(lack);
        }
        match &brain.source {
            Source::Program(program) if program.untrusted && !worker.has_sandbox() => {
                Some(Lack::Sandbox)
            }
            Source::Program(program) => {
                let platform = missing_platform(worker, program)?;
                Some(match program.platform == Header::Windows.platform() {
                    true => Lack::ExeRunner,
                    false => Lack::Platform(platform),
                })
            }
            Source::Remote(remote) if remote.dial_in().is_some() => {
                (!Feature::DialIn.is_among(&worker.features)).then_some(Lack::DialIn)
            }
            Source::Remote(remote) => {
                (*remote.machine.as_ref()? != worker.machine).then_some(Lack::Loopback)
            }
            Source::Builtin(_) | Source::Broken(_) => None,
        }
    }

    /// Whether the worker can referee the game and run the brain in it.
    pub(crate) fn fits(&self, worker: &Hello, brain: &Brain, conditions: &Conditions) -> bool {
        self.lack(worker).is_none() && self.brain_lack(worker, brain, conditions).is_none()
    }

    /// The slots that a game of these brains must fill, so that the games in play fit the worker's
    /// cores and memory.
    pub(crate) fn slots<'a>(
        &self,
        worker: &Hello,
        brains: impl IntoIterator<Item = &'a Brain>,
        conditions: &Conditions,
    ) -> u32 {
        let mut seats_at_once = self.seats_at_once;
        let demands = brains.into_iter().map(|brain| {
            if brain.remote().is_none() && self.ponderers.contains(&brain.name) {
                seats_at_once = None;
            }
            demand(brain, conditions)
        });
        let mut demands: Seats<_> = demands.collect();
        demands.sort_unstable_by(|one, other| other.cmp(one));
        // Brains that think in turn share cores, as the referee does. Each keeps its memory
        // throughout.
        let at_once = demands.iter().take(seats_at_once.unwrap_or(self.seats));
        let threads = at_once.map(|&(threads, _)| u128::from(threads)).sum();
        let runs_referee = self.program.is_some() || self.referee == Some(RefereeSource::OpenSpiel);
        let of_referee = conditions.memory.filter(|_| runs_referee);
        let memories = demands.iter().map(|&(_, bytes)| bytes).chain(of_referee);
        let slots = u128::from(worker.slots);
        let share = |needed: u128, whole: u64| (needed * slots).div_ceil(whole.max(1).into());
        let by_threads = share(threads, cores(worker).into());
        let by_memory = share(memories.map(u128::from).sum(), worker.memory_bytes);
        by_threads.max(by_memory).clamp(1, slots) as u32
    }
}

#[cfg(test)]
mod tests {
    use matchfarm_core::brains::referee_package::RefereePackage;

    use super::*;

    fn worker() -> Hello {
        Hello {
            slots: 8,
            cores: 8,
            memory_bytes: 8 << 30,
            labels: vec!["lab".into()],
            platforms: vec!["linux-x86_64".into()],
            ..Hello::default()
        }
    }

    fn brain(threads: u32, label: &str, platform: &str) -> Brain {
        let program = Program {
            platform: Some(platform.into()),
            ..Program::default()
        };
        Brain {
            threads,
            requires: vec![label.into()],
            ..Brain::new("a", Source::Program(program))
        }
    }

    fn conditions(memory_gib: u64) -> Conditions {
        Conditions {
            memory: Some(memory_gib << 30),
            ..Conditions::new("chess")
        }
    }

    #[test]
    fn each_lack_is_found() {
        for (brain, memory_gib, expected) in [
            (brain(8, "lab", "linux-x86_64"), 4, None),
            (brain(1, "gpu", "linux-x86_64"), 1, Some(Lack::Label("gpu"))),
            (brain(9, "lab", "linux-x86_64"), 1, Some(Lack::Cores(9))),
            (
                brain(1, "lab", "linux-x86_64"),
                5,
                Some(Lack::Memory {
                    bytes: 5 << 30,
                    seats: 2,
                }),
            ),
            (brain(1, "lab", "windows"), 1, Some(Lack::ExeRunner)),
        ] {
            let lack = GameNeeds::BOARD.brain_lack(&worker(), &brain, &conditions(memory_gib));
            assert_eq!(lack, expected);
        }
    }

    #[test]
    fn a_game_fills_slots_for_its_threads_or_its_memory() {
        let light = brain(1, "lab", "linux-x86_64");
        for (threads, memory_gib, expected) in [(1, 0, 1), (3, 0, 3), (1, 1, 2), (3, 4, 8)] {
            let heavy = brain(threads, "lab", "linux-x86_64");
            assert_eq!(
                GameNeeds::BOARD.slots(&worker(), [&light, &heavy], &conditions(memory_gib)),
                expected
            );
        }
    }

    #[test]
    fn a_game_with_pondering_fills_slots_for_both_sides() {
        let named = |name: &str, threads| Brain {
            name: name.to_owned(),
            ..brain(threads, "lab", "linux-x86_64")
        };
        let (ponders, light, heavy) = (named("a", 1), named("b", 1), named("c", 3));
        let mut extras = Extras::default();
        extras.brains.entry("a".to_owned()).or_default().ponder = true;
        let needs = GameNeeds::BOARD.with_extras(&extras);
        for (brains, slots) in [
            ([&ponders, &light], 2),
            ([&heavy, &ponders], 4),
            ([&heavy, &light], 3),
        ] {
            assert_eq!(needs.slots(&worker(), brains, &conditions(0)), slots);
        }
    }

    fn referee(platform: &str, seats: usize) -> GameNeeds {
        let program = Program {
            platform: Some(platform.into()),
            ..Program::default()
        };
        let digest = RefereePackage::new("t".into(), program).learn().unwrap();
        GameNeeds::of(&format!("referee:digest={digest},seats={seats}"))
    }

    #[test]
    fn a_referee_needs_a_worker_that_can_run_it() {
        let (old, mut new) = (worker(), worker());
        new.features = Feature::names();
        let (native, foreign) = (referee("linux-x86_64", 3), referee("linux-aarch64", 3));
        let openspiel = GameNeeds::of("openspiel:game=backgammon");
        assert_eq!(GameNeeds::of("chess").lack(&old), None);
        assert_eq!(native.lack(&old), Some(Lack::Referees));
        assert_eq!(native.lack_of_all([&old, &new].into_iter()), None);
        let platform = Lack::RefereePlatform("linux-aarch64");
        assert_eq!(foreign.lack(&new), Some(platform));
        let of_both = openspiel.lack_of_all([&old, &new].into_iter());
        assert_eq!(of_both, Some(Lack::OpenSpiel));
        new.features.push(OPENSPIEL.into());
        assert_eq!(openspiel.lack(&new), None);
    }

    #[test]
    fn cores_are_reserved_for_the_seats_asked_at_once_and_memory_for_all() {
        let mut needs = referee("linux-x86_64", 4);
        let brains = [1, 2, 1, 3].map(|threads| brain(threads, "lab", "linux-x86_64"));
        for (reported, expected) in [(0, 7), (1, 3), (2, 5), (1, 5), (99, 7)] {
            needs.note_seats_at_once(reported);
            assert_eq!(needs.slots(&worker(), &brains, &conditions(0)), expected);
        }
        let mut needs = referee("linux-x86_64", 4);
        needs.note_seats_at_once(1);
        assert_eq!(needs.slots(&worker(), &brains, &conditions(1)), 5);
        let lack = needs.brain_lack(&worker(), &brains[0], &conditions(3));
        assert!(lack.unwrap().to_string().contains("the other 3 seats"));
    }
}
