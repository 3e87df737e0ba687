//! Warnings about games that an older worker refereed without a fix that could have changed them.

use std::collections::{BTreeMap, BTreeSet};

use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::extras::Extras;
use matchfarm_core::input::list::named;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::rules::capabilities::Dialect;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::{Openings, Tournament};
use matchfarm_proto::Feature;

use crate::error::Result;
use crate::store::{LoadedTournament, Participation, Store};

/// Which of a brain's games a missing fix may have changed.
enum AffectedGames {
    AnyGame,
    Forfeits(&'static [Reason]),
}

impl AffectedGames {
    fn covers(&self, forfeit: Option<Reason>) -> bool {
        match self {
            Self::AnyGame => true,
            Self::Forfeits(reasons) => forfeit.is_some_and(|reason| reasons.contains(&reason)),
        }
    }
}

/// Which of `brain`'s games the lack of `feature` may have changed, and a text that completes "an
/// older matchfarm, which". `None` if it makes no difference to this brain.
fn affected_games(
    feature: Feature,
    (tournament, extras): (&Tournament, &Extras),
    brain: &Brain,
) -> Option<(AffectedGames, &'static str)> {
    use {AffectedGames::*, ProtocolKind::*, Reason::*};
    let is_program = match brain.source {
        Source::Program(_) => true,
        Source::Remote(_) => false,
        Source::Builtin(_) | Source::Broken(_) => return None,
    };
    let conditions = &tournament.conditions;
    let time = conditions.time_for(brain);
    let adjudicates = conditions.resign.is_some() || conditions.draw.is_some();
    let has_periods = time.clock.is_some_and(|clock| clock.moves.is_some());
    let has_openings = tournament.openings != Openings::None;
    let has_both_limits = time.per_move.is_some() && time.clock.is_some();
    Some(match (feature, brain.protocol) {
        (Feature::ExactScores, Uci | Xboard) if adjudicates => {
            (AnyGame, "adjudicates by scores that are only bounds")
        }
        (Feature::ExactScores, Gomocup) if adjudicates => {
            (AnyGame, "does not read Gomocup engines' scores")
        }
        (Feature::BookPeriods, Xboard) if has_periods && has_openings => (
            AnyGame,
            "begins a new period later than XBoard engines expect after an opening",
        ),
        (Feature::MoveLimitWithClock, Uci | Gtp | Hub) if has_both_limits => {
            (AnyGame, "tells engines to use up the limit for each move")
        }
        (Feature::XboardClaims, Xboard) => (
            Forfeits(&[IllegalMove, Protocol]),
            "takes some draw claims and castlings of XBoard engines for faults",
        ),
        (Feature::ToldMemory, Gomocup) if conditions.memory.is_some() => (
            AnyGame,
            "tells Gomocup engines a memory figure that they cannot safely use",
        ),
        (Feature::ToldMemory, Gomocup) if is_program => (
            Forfeits(&[Memory]),
            "tells Gomocup engines that their memory has no limit",
        ),
        (Feature::GoPasses, Gtp) if games::conventions(&conditions.game).speaks(Dialect::GoGtp) => {
            (AnyGame, "keeps some Go engines from passing")
        }
        (Feature::ThreadWaits, _) if is_program => (
            Forfeits(&[Time]),
            "can blame a brain that thinks in short-lived threads for a busy machine",
        ),
        (Feature::Runtimes, _) if is_program => (
            Forfeits(&[Memory, Crash, NoStart]),
            "has a sandbox that breaks some ordinary programs",
        ),
        (Feature::Notices, Uci | Xboard | Hub) if !brain.options.is_empty() => (
            AnyGame,
            "does not report options that an engine does not accept",
        ),
        (Feature::HeldCores, _) if is_program && extras.hold_cores => {
            (AnyGame, "lets a brain use more cores than it declared")
        }
        _ => return None,
    })
}

pub(super) fn warnings(store: &Store, loaded: &LoadedTournament) -> Result<Vec<String>> {
    let (id, tournament) = (loaded.header.id, &loaded.header.definition);
    // Group the workers by their list of faults, so that each list gives one warning.
    let mut workers = BTreeMap::<Vec<&str>, Vec<String>>::new();
    for worker in store.older_workers(id)? {
        let mut faults = Vec::new();
        for feature in Feature::lacking(&worker.features) {
            let fault = |&Participation { brain, forfeit }| {
                let (games, fault) = affected_games(
                    feature,
                    (tournament, &loaded.header.extras),
                    &loaded.entrant(brain).brain,
                )?;
                games.covers(forfeit).then_some(fault)
            };
            let distinct: BTreeSet<_> = worker.participations.iter().filter_map(fault).collect();
            faults.extend(distinct);
        }
        if !faults.is_empty() {
            workers.entry(faults).or_default().push(worker.name);
        }
    }
    let warning = |(faults, names): (Vec<&str>, Vec<String>)| {
        let name = match &names[..] {
            [only] => format!("{only:?}"),
            _ => "NAME".to_owned(),
        };
        format!(
            "{} refereed games with an older matchfarm, which {}; after an upgrade, \
             `matchfarm void {id} --worker {name}` has a worker's games played again",
            named("worker", &names),
            faults.join(", and ")
        )
    };
    Ok(workers.into_iter().map(warning).collect())
}
