//! Checking a person's request for a seat in a referee game.

use std::sync::Arc;

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::brains::protocols;
use matchfarm_core::pseudonyms::NameMask;
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::program::block_seed;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::capabilities::RefereeSource;
use matchfarm_core::rules::game::Game;
use matchfarm_proto::v1::further_opponent::Opponent as Further;
use matchfarm_proto::v1::start_human_game_request::Opponent;
use matchfarm_proto::{required, v1};

use super::request::{Applicant, BUILTIN_TIME, opponent};
use crate::error::{Error, Result, ensure};
use crate::store::Store;

/// A checked request for a referee game.
pub(crate) struct SeatedSetup {
    pub applicant: Applicant,
    pub game: Arc<dyn Game>,
    pub seat: usize,
    /// The brains at the other seats, in order. No two have the same name.
    pub opponents: Vec<Brain>,
    /// The first opponent, if it is a tournament's brain.
    pub opened: Option<v1::BrainOfTournament>,
    pub conditions: Conditions,
    /// It is new, since a tournament's seed would show the person that tournament's deals.
    pub seed: u32,
    /// For what the opponents say, if any has a pseudonym.
    pub mask: Option<Arc<NameMask>>,
}

/// A referee program runs only with options that an admin has given it in a tournament.
fn is_on_offer(store: &Store, game: &dyn Game) -> Result<bool> {
    let source = game.referee().map(|referee| &referee.source);
    Ok(matches!(source, Some(RefereeSource::BuiltIn(_))) || store.has_offered(&game.spec())?)
}

fn wanted_opponents(request: &v1::StartHumanGameRequest, count: usize) -> Result<Vec<Opponent>> {
    let further = &request.further_opponents;
    if further.is_empty() {
        let first = |_| Ok(required(request.opponent.clone(), "opponent")?);
        return (0..count).map(first).collect();
    }
    ensure(further.len() + 1 == count, || {
        format!(
            "this game has {count} other seats, not {}",
            further.len() + 1
        )
    })?;
    let further = further.iter().map(|it| {
        it.opponent.clone().map(|opponent| match opponent {
            Further::Builtin(spec) => Opponent::Builtin(spec),
            Further::Opened(key) => Opponent::Opened(key),
        })
    });
    let all = [request.opponent.clone()].into_iter().chain(further);
    all.map(|it| Ok(required(it, "opponent")?)).collect()
}

impl SeatedSetup {
    pub(super) fn check(
        store: &Store,
        applicant: Applicant,
        game: Arc<dyn Game>,
        request: &v1::StartHumanGameRequest,
    ) -> Result<Self> {
        ensure(is_on_offer(store, &*game)?, || {
            "people play a referee program only with the seats and options of one of this farm's \
             tournaments"
        })?;
        let has_position = request.start.is_some() || !request.opening.is_empty() || request.swap2;
        ensure(
            !has_position,
            || "a referee game has no opening or start position",
        )?;
        ensure(
            request.side.is_none(),
            || "a referee game has seats, not sides",
        )?;
        let seats = game.seats();
        let seat = (request.seat).map_or_else(|| rand::random_range(0..seats), |it| it as usize);
        ensure(seat < seats, || {
            format!("this game's seats are 1 to {seats}")
        })?;
        let wanted = wanted_opponents(request, seats - 1)?;
        let mut setup = Self {
            applicant,
            conditions: Conditions::new(game.spec()),
            game,
            seat,
            opponents: Vec::new(),
            opened: match wanted.first() {
                Some(Opponent::Opened(key)) => Some(key.clone()),
                _ => None,
            },
            seed: block_seed(rand::random(), 0),
            mask: None,
        };
        for wanted in wanted {
            setup.add_opponent(store, wanted)?;
        }
        Ok(setup)
    }

    /// The brain keeps its own time. Of the other limits, the game takes the most generous.
    fn add_opponent(&mut self, store: &Store, wanted: Opponent) -> Result<()> {
        if let Opponent::Opened(key) = &wanted
            && store.real_name(&key.name)?.is_some()
        {
            self.mask = Some(Arc::new(store.name_mask(key.tournament_id)?));
        }
        let (mut brain, own) = opponent(store, wanted, self.game.spec())?;
        protocols::admit(&brain, &*self.game, &own, false).map_err(Error::Invalid)?;
        brain.time = match brain.source {
            Source::Builtin(_) => Some(TimeControl {
                per_move: Some(own.time.per_move.unwrap_or(BUILTIN_TIME).min(BUILTIN_TIME)),
                ..TimeControl::default()
            }),
            _ => Some(own.time).filter(|time| *time != TimeControl::default()),
        };
        let is_seated = |remote| self.opponents.iter().any(|it| it.remote() == Some(remote));
        ensure(!brain.remote().is_some_and(is_seated), || {
            format!(
                "{} plays over the network, and can take only one seat",
                brain.name
            )
        })?;
        let all = &mut self.conditions;
        (all.margin, all.startup) = (all.margin.max(own.margin), all.startup.max(own.startup));
        all.memory = all.memory.max(own.memory);
        // The archive needs a name of its own for each seat.
        let name = brain.name.clone();
        for number in 2.. {
            if self.opponents.iter().all(|it| it.name != brain.name) {
                break;
            }
            brain.name = format!("{name} ({number})");
        }
        self.opponents.push(brain);
        Ok(())
    }

    /// The person and the brains, by seat.
    pub(super) fn names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.opponents.iter().map(|it| it.name.clone()));
        names.insert(self.seat, self.applicant.name.clone());
        names
    }
}
