//! A league in the dispatcher: closing its matches, and fitting its ratings on another thread.

use std::time::Duration;

use matchfarm_core::tournament::competition::league::{Fit, Rating};
use matchfarm_core::tournament::ratings::league::Pair;

use crate::error::Result;
use crate::store::{LoadedTournament, Store};

/// The least time from the start of one fit to the start of the next.
const FIT_PERIOD: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Fitting {
    /// The sums of the closed matches. A fit takes them along, and brings them back merged. Those that
    /// close meanwhile wait here.
    pairs: Vec<Pair>,
    began: Duration,
    next_fit: Duration,
}

pub(crate) struct FitJob {
    fit: Fit,
    pairs: Vec<Pair>,
}

impl FitJob {
    pub(crate) fn run(&mut self) -> Vec<Rating> {
        Pair::merge(&mut self.pairs);
        self.fit.run(&self.pairs)
    }
}

impl Fitting {
    /// `None` in any other format.
    pub(crate) fn load(store: &Store, loaded: &LoadedTournament) -> Result<Option<Self>> {
        let pairs = loaded.competition.is_league();
        let pairs = pairs.then(|| store.league_pairs(loaded.header.id));
        Ok(pairs.transpose()?.map(|pairs| Self {
            pairs,
            ..Self::default()
        }))
    }

    pub(crate) fn add(&mut self, pairs: impl Iterator<Item = Pair>) {
        self.pairs.extend(pairs);
    }

    pub(crate) fn is_resting(&self, now: Duration) -> bool {
        now < self.next_fit
    }

    pub(crate) fn begin(&mut self, loaded: &LoadedTournament, now: Duration) -> FitJob {
        self.began = now;
        FitJob {
            fit: loaded.competition.league_fit(),
            pairs: std::mem::take(&mut self.pairs),
        }
    }

    /// The next fit waits half as long as this one took, so that fitting never takes a whole core.
    pub(crate) fn end(&mut self, job: FitJob, now: Duration) {
        let later = std::mem::replace(&mut self.pairs, job.pairs);
        self.pairs.extend(later);
        self.next_fit = (self.began + FIT_PERIOD).max(now + now.saturating_sub(self.began) / 2);
    }
}

/// Fits a league on this thread, for when no later fit will follow. It does nothing in any other format.
pub(crate) fn fit_now(store: &Store, loaded: &mut LoadedTournament, now_ms: i64) -> Result<()> {
    let Some(mut fitting) = Fitting::load(store, loaded)? else {
        return Ok(());
    };
    let ratings = fitting.begin(loaded, Duration::ZERO).run();
    store.save_league_ratings(loaded, &ratings, now_ms)
}
