//! Wraps the brain being checked, to note what a game's record leaves out.

use matchfarm_core::referee::played::{Reason, Verdict};
use matchfarm_core::referee::player::{
    Evidence, Failure, NewGame, Player, Reply, Swap2Reply, Turn,
};
use matchfarm_core::rules::game::Side;

use super::time_use::TimeUse;
use crate::play::LocalPlayer;

pub(super) struct BrainUnderTest {
    pub player: LocalPlayer,
    /// Why this game's set-up failed. The referee records every such failure as `no-start`.
    pub set_up_failure: Option<Reason>,
    pub time_use: TimeUse,
}

impl BrainUnderTest {
    pub(crate) fn new(player: LocalPlayer) -> Self {
        Self {
            player,
            set_up_failure: None,
            time_use: TimeUse::default(),
        }
    }
}

impl Player for BrainUnderTest {
    fn new_game(&mut self, new: &NewGame<'_>) -> Result<(), Failure> {
        let outcome = self.player.new_game(new);
        self.set_up_failure = outcome.as_ref().err().and_then(Failure::reason);
        outcome
    }

    fn choose(&mut self, turn: &Turn<'_>) -> Result<Reply, Failure> {
        let outcome = self.player.choose(turn);
        match &outcome {
            Ok(reply) => {
                let overrun = reply.took.saturating_sub(turn.limit);
                self.time_use.add(1, reply.took, overrun);
                self.time_use.was_late |= overrun > turn.margin;
            }
            Err(failure) => self.time_use.was_late |= failure.reason() == Some(Reason::Time),
        }
        outcome
    }

    fn swap2(&mut self, turn: &Turn<'_>) -> Result<Swap2Reply, Failure> {
        self.player.swap2(turn)
    }

    fn game_over(&mut self, side: Side, verdict: Verdict) {
        self.player.usage();
        self.player.game_over(side, verdict);
    }

    fn evidence(&mut self) -> Evidence {
        self.player.evidence()
    }
}
