//! [`Engine`]: a brain at the other end of a [`Wire`], as a [`Player`] for the referee.

use std::sync::Arc;
use std::time::Duration;

use super::adapters::{all_for, describe, usual};
use super::channel::detection::{Detector, FLUSH_ADVICE};
use super::channel::warning_log::SearchFault;
use super::channel::{Allowance, Channel, ChannelState};
use super::declared::Declaration;
use super::failures::protocol_error;
use super::memory::usable_memory;
use super::protocol::{BrainSetup, Description, Protocol};
use super::search_log::SearchLog;
use super::search_notes::SearchNotes;
use super::warnings::monitor::LimitMonitor;
use crate::brains::brain::{Brain, LineEnding, ProtocolKind};
use crate::brains::protocols::syntax::given_name;
use crate::brains::wire::Wire;
use crate::referee::details::{PonderCount, Search};
use crate::referee::played::{Reason, Verdict};
use crate::referee::player::{Action, Evidence, Failure, NewGame, Player, Reply, Swap2Reply, Turn};
use crate::referee::time_control::TimeControl;
use crate::referee::{Clock, Conditions};
use crate::rules::game::{Game, Move, Side};

/// How long to try to write a line that needs no answer.
const WRITE_ONLY: Allowance = Allowance::SetUp(Duration::from_millis(100));

/// How long to listen to a brain whose handshake has failed, to learn what it does speak.
const DETECTION_WAIT: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy)]
pub struct EngineSettings {
    /// The allowance for the handshake, and again for the set-up of each game.
    pub startup: Duration,
    /// The memory cap in bytes. Some protocols tell the brain a lower figure.
    pub memory: Option<u64>,
    /// Keep every line for [`Player::take_dialogue`].
    pub log_dialogue: bool,
    /// The brain's own time control.
    pub time: TimeControl,
}

/// A brain that speaks one of the protocols over the wire `W`. It lasts for any number of games.
pub struct Engine<W> {
    wire: W,
    state: ChannelState,
    protocol: Box<dyn Protocol>,
    description: &'static Description,
    startup: Duration,
    one_game_only: bool,
    greeted: bool,
    given_name: Option<String>,
    name_and_version: Option<String>,
    monitor: LimitMonitor,
    /// That of the present game.
    time: TimeControl,
    notes: SearchNotes,
    searches: SearchLog,
    may_ponder: bool,
    /// It is pondering on a move that it named.
    has_guess: bool,
    pondering: PonderCount,
    has_played: bool,
    /// Options to send before the next game.
    changed_options: Vec<(String, String)>,
    /// The first failure. Nothing more is asked after it, since a late answer may still arrive.
    failure: Option<Failure>,
}

impl<W: Wire> Engine<W> {
    pub fn new(wire: W, brain: &Brain, game: Arc<dyn Game>, settings: EngineSettings) -> Self {
        let conditions = Conditions {
            memory: settings.memory,
            ..Conditions::new(game.spec())
        };
        Self::with_conditions(wire, brain, game, settings, &conditions)
    }

    /// Like [`Engine::new`], for a brain in a tournament. `settings.memory` is the cap in force.
    /// `conditions` show whether the organiser chose that cap, and whether adjudication needs
    /// scores.
    #[doc(hidden)]
    pub fn with_conditions(
        wire: W,
        brain: &Brain,
        game: Arc<dyn Game>,
        settings: EngineSettings,
        conditions: &Conditions,
    ) -> Self {
        let description = describe(brain.protocol);
        let advice = first_advice(brain.protocol, &*game);
        let candidate = |kind| (kind, &describe(kind).signature);
        let others = all_for(&*game).filter(|&kind| kind != brain.protocol);
        let detector = Detector::new(candidate(brain.protocol), others.map(candidate).collect());
        let has_scores = brain.protocol != ProtocolKind::Gtp;
        let setup = BrainSetup {
            name: brain.name.clone(),
            game,
            options: brain.options.clone(),
            threads: brain.threads,
            memory: (settings.memory).map(|cap| usable_memory(cap, conditions.memory.is_some())),
            time: settings.time,
            remote: brain.listener().is_some(),
        };
        // LF is the default even for Gomocup, which prescribes CR LF, because fewer of its brains
        // fail on LF.
        let line_ending = brain.line_ending.unwrap_or(LineEnding::Lf);
        Self {
            wire,
            state: ChannelState::new(line_ending, settings.log_dialogue, advice, detector),
            protocol: (description.open)(setup),
            description,
            startup: settings.startup,
            one_game_only: brain.restart,
            greeted: false,
            given_name: None,
            name_and_version: None,
            monitor: LimitMonitor::new(settings.time, has_scores.then_some(conditions)),
            time: settings.time,
            notes: SearchNotes::default(),
            searches: SearchLog::default(),
            may_ponder: false,
            has_guess: false,
            pondering: PonderCount::default(),
            has_played: false,
            changed_options: Vec::new(),
            failure: None,
        }
    }

    /// Makes the handshake if that has not been done, and returns the name that the brain gives
    /// itself.
    ///
    /// A native brain is told that it is player 1. If `new_game` makes the handshake instead, the
    /// brain is told its side in that game.
    pub fn greet(&mut self) -> Result<Option<String>, Failure> {
        self.greet_in(Side::First)?;
        Ok(self.given_name.clone())
    }

    /// Has `lines` sent at the start of the handshake.
    #[doc(hidden)]
    pub fn say_first(&mut self, lines: &[String]) {
        let mut channel = Channel::new(&mut self.wire, &mut self.state, WRITE_ONLY);
        lines.iter().for_each(|line| channel.say(line));
    }

    /// Has these options set before the next game.
    #[doc(hidden)]
    pub fn change_options(&mut self, options: &[(String, String)]) {
        self.changed_options = options.to_vec();
    }

    /// The options that the brain declared in its handshake. `None` if its protocol declares none.
    #[doc(hidden)]
    pub fn declarations(&self) -> Option<Vec<Declaration>> {
        self.protocol.declarations()
    }

    /// Has each move's PV kept with its search.
    #[doc(hidden)]
    pub fn keep_pv(&mut self) {
        self.searches.keeps_pv = true;
    }

    /// Lets the brain think on its opponent's time from the next game on, if its protocol can.
    #[doc(hidden)]
    pub fn allow_pondering(&mut self) {
        self.may_ponder = true;
        self.protocol.allow_pondering();
    }

    /// Stops the brain if it ponders on another move than the last of `turn`. That is charged to
    /// no clock. [`Player::choose`] does it too, if it has not been done.
    #[doc(hidden)]
    pub fn end_pondering(&mut self, turn: &Turn<'_>) -> Result<(), Failure> {
        self.settle_guess(turn.moves.last().map(String::as_str))
    }

    /// The searches of the last game, each with the ply of its move.
    #[doc(hidden)]
    pub fn take_searches(&mut self) -> impl Iterator<Item = (usize, Search)> {
        self.searches.take()
    }

    /// How often it pondered in the last game.
    #[doc(hidden)]
    pub fn pondering(&self) -> PonderCount {
        self.pondering
    }

    /// What has been wrong with its searches, with one example of each kind.
    #[doc(hidden)]
    pub fn search_faults(&self) -> &[(SearchFault, String)] {
        &self.state.warnings.faults
    }

    /// Whether another game may begin on this wire.
    pub fn is_reusable(&self) -> bool {
        let spent = self.one_game_only || !self.protocol.allows_another_game();
        self.failure.is_none() && !(self.has_played && spent)
    }

    /// Clears a failure, for a brain that does not accept a second connection. If an answer is
    /// still outstanding, it is awaited and dropped. False if the brain is gone.
    pub fn recover(&mut self) -> bool {
        let is_answer_owed = match &self.failure {
            None => return true,
            Some(_) if !self.greeted => return false,
            Some(Failure::Void(_)) => true,
            Some(Failure::Forfeit { reason, .. }) => *reason == Reason::Time,
        };
        self.failure = None;
        let (patience, is_move) = (self.startup, self.description.is_move);
        let settled = self.exchange(WRITE_ONLY, |_, channel| {
            let until = channel.deadline_in(patience);
            let is_no_move = |line: &str| !is_move(line);
            while is_answer_owed && channel.optional_line(until)?.is_some_and(is_no_move) {}
            channel.forget_earlier_game()
        });
        settled.is_ok()
    }

    /// False after the handshake of a native brain that lacks the `setup` extension. Giving such a
    /// brain an opening voids the game.
    pub fn takes_openings(&self) -> bool {
        self.protocol.takes_openings()
    }

    /// What the brain's author should know, although the brain can play.
    pub fn warnings(&self) -> &[String] {
        &self.state.warnings.all
    }

    /// The warnings that the organiser must see, each worded to follow `brain "NAME": `. More may
    /// be added during a game and at its end.
    #[doc(hidden)]
    pub fn notices(&self) -> &[String] {
        &self.state.warnings.notices
    }

    /// The name and version that the brain gave in its handshake.
    #[doc(hidden)]
    pub fn given_name(&self) -> Option<&str> {
        self.name_and_version.as_deref()
    }

    /// The protocol that the brain turned out to speak, if its handshake failed for that reason.
    #[doc(hidden)]
    pub fn spoken_protocol(&self) -> Option<ProtocolKind> {
        self.state.detector.found
    }

    /// Tells the brain to exit. Use it only for a process that we started, since we cannot start
    /// any other again.
    pub fn quit(&mut self) {
        let mut channel = Channel::new(&mut self.wire, &mut self.state, WRITE_ONLY);
        channel.say(self.description.quit);
        let _ = channel.send();
    }

    pub fn wire_mut(&mut self) -> &mut W {
        &mut self.wire
    }

    pub fn into_wire(self) -> W {
        self.wire
    }

    fn greet_in(&mut self, seat: Side) -> Result<(), Failure> {
        if self.greeted {
            return Ok(());
        }
        let outcome = self.exchange(Allowance::SetUp(self.startup), |protocol, channel| {
            handshake(protocol, channel, seat)
        });
        self.state.detector.stop();
        self.given_name = outcome.map_err(|failure| match failure.reason() {
            // The brain probably exited because of our extra greeting. Its own fault was to ignore
            // the first one.
            Some(Reason::Crash) if self.state.detector.has_greeted() => protocol_error(format!(
                "it read its first line and waited for more without an answer, so it speaks \
                 another protocol or does not flush its output. {FLUSH_ADVICE}"
            )),
            _ => failure,
        })?;
        self.name_and_version = match (&self.given_name, self.protocol.version()) {
            (Some(name), Some(version)) => given_name(&format!("{name} {version}")),
            (name, _) => name.clone(),
        };
        self.greeted = true;
        Ok(())
    }

    fn begin_pondering(&mut self, turn: &Turn, played: Move, took: Duration) {
        let (mut clocks, own) = (turn.clocks, turn.position.to_move().index());
        let mut clock = Clock::with_left(self.time, clocks[own]);
        if clock.charge(took, turn.margin).is_err() {
            return;
        }
        clocks[own] = clock.left();
        // The move stands even if this fails. The failure is kept, and comes up at the next one.
        let began = self.exchange(Allowance::Stop(self.startup), |protocol, channel| {
            Ok(protocol.ponder(channel, turn, played, clocks))
        });
        self.has_guess = began == Ok(true);
    }

    /// `reply` is the opponent's move, or `None` if the game is over.
    fn settle_guess(&mut self, reply: Option<&str>) -> Result<(), Failure> {
        if !std::mem::take(&mut self.has_guess) {
            return Ok(());
        }
        let allowance = Allowance::Stop(self.startup);
        let is_hit = self.exchange_with_notes(allowance, |protocol, channel, notes| {
            protocol.end_pondering(channel, reply, notes)
        })?;
        self.pondering.guesses += u32::from(reply.is_some());
        self.pondering.hits += u32::from(is_hit);
        match is_hit {
            true => self.notes.is_pondered = true,
            false => self.notes.clear(),
        }
        Ok(())
    }

    fn exchange<T>(
        &mut self,
        allowance: Allowance,
        talk: impl FnOnce(&mut dyn Protocol, &mut Channel) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.exchange_with_notes(allowance, |protocol, channel, _| talk(protocol, channel))
    }

    fn exchange_with_notes<T>(
        &mut self,
        allowance: Allowance,
        talk: impl FnOnce(&mut dyn Protocol, &mut Channel, &mut SearchNotes) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let mut channel = Channel::new(&mut self.wire, &mut self.state, allowance);
        let outcome = talk(&mut *self.protocol, &mut channel, &mut self.notes)
            .and_then(|value| channel.send().map(|()| value));
        if let Err(failure) = &outcome {
            channel.record_unread();
            self.failure = Some(failure.clone());
        }
        outcome
    }
}

/// Greets the brain. If that fails because the brain speaks another protocol, the failure says
/// which.
fn handshake(
    protocol: &mut dyn Protocol,
    channel: &mut Channel,
    seat: Side,
) -> Result<Option<String>, Failure> {
    let outcome = protocol.greet(channel, seat);
    let breaks_protocol = |failure: &Failure| failure.reason() == Some(Reason::Protocol);
    // The unexpected line may be the banner of an engine that speaks another protocol.
    if outcome.as_ref().is_err_and(breaks_protocol)
        && let Err(failure) = channel.detect_protocol(DETECTION_WAIT)
        && breaks_protocol(&failure)
    {
        return Err(failure);
    }
    outcome
}

/// Advice for a brain that never answers, and whose protocol could not be detected.
fn first_advice(protocol: ProtocolKind, game: &dyn Game) -> String {
    let others = all_for(game).filter(|&kind| kind != protocol);
    let flags: Vec<String> = others.map(|kind| format!("--protocol {kind}")).collect();
    let flags = flags.join(" or ");
    match protocol {
        ProtocolKind::Native => FLUSH_ADVICE.to_owned(),
        ProtocolKind::Gtp => format!(
            "An engine may need a flag to speak gtp, such as GNU Go's --mode gtp. \
             A brain that speaks another protocol needs {flags}"
        ),
        // This protocol is the game's default, so the author may never have heard of it.
        _ if protocol == usual(game) => format!(
            "The default at {} is {protocol}: a brain that speaks another needs {flags}",
            game.name()
        ),
        _ => format!("If it does not speak {protocol}, use {flags}"),
    }
}

fn time_for(turn: &Turn) -> Allowance {
    Allowance::Move {
        limit: turn.limit,
        margin: turn.margin,
    }
}

impl<W: Wire> Player for Engine<W> {
    fn new_game(&mut self, new: &NewGame<'_>) -> Result<(), Failure> {
        self.greet_in(new.side)?;
        self.settle_guess(None)?;
        self.monitor.new_game(new.time);
        (self.time, self.pondering) = (new.time, PonderCount::default());
        self.notes.clear();
        drop(self.searches.take());
        let has_played = std::mem::replace(&mut self.has_played, true);
        let options = std::mem::take(&mut self.changed_options);
        self.exchange(Allowance::SetUp(self.startup), |protocol, channel| {
            if has_played {
                channel.forget_earlier_game()?;
            }
            if !options.is_empty() {
                protocol.change_options(channel, &options)?;
            }
            protocol.new_game(channel, new)
        })
    }

    fn choose(&mut self, turn: &Turn<'_>) -> Result<Reply, Failure> {
        self.end_pondering(turn)?;
        let reply = self.exchange_with_notes(time_for(turn), |protocol, channel, notes| {
            let (action, evaluation) = protocol.choose(channel, turn, notes)?;
            Ok(Reply {
                action,
                took: channel.took(),
                evaluation,
            })
        })?;
        // A node limit does not bind an engine while it ponders.
        let nodes = Some(self.notes.figures.nodes).filter(|&it| it > 0 && !self.notes.is_pondered);
        let warnings = &mut self.state.warnings;
        self.monitor.note_move(reply.evaluation, nodes, warnings);
        if let Action::Play(played) = reply.action {
            let (answer, protocol) = ((played, reply.took), &*self.protocol);
            (self.searches).note_move(turn, answer, &self.notes, protocol, warnings);
            if self.may_ponder {
                self.begin_pondering(turn, played, reply.took);
            }
        }
        self.notes.clear();
        Ok(reply)
    }

    fn swap2(&mut self, turn: &Turn<'_>) -> Result<Swap2Reply, Failure> {
        self.exchange(time_for(turn), |protocol, channel| {
            Ok(Swap2Reply {
                stones: protocol.swap2(channel, turn)?,
                took: channel.took(),
            })
        })
    }

    fn game_over(&mut self, side: Side, verdict: Verdict) {
        if !self.greeted {
            return;
        }
        // The result is final, so a brain that does not stop is only started again.
        let _ = self.settle_guess(None);
        self.monitor.game_over(&mut self.state.warnings);
        // Even a brain that has forfeited is told, since it may keep a record of its own.
        let mut channel = Channel::new(&mut self.wire, &mut self.state, WRITE_ONLY);
        self.protocol.game_over(&mut channel, side, verdict);
        if let Err(failure) = channel.send() {
            self.failure.get_or_insert(failure);
        }
    }

    fn evidence(&mut self) -> Evidence {
        Evidence {
            dialogue: self.state.tail(),
            stderr: String::new(),
        }
    }

    fn take_dialogue(&mut self) -> Option<String> {
        self.state.take_log()
    }
}
