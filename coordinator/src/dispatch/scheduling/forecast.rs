//! Estimating when each tournament will end, and saying why one is not making progress.

use std::time::Duration;

use matchfarm_core::tournament::competition::Table;

use crate::cause::Cause;
use crate::dispatch::Dispatcher;
use crate::dispatch::state::active_tournament::ActiveTournament;
use crate::dispatch::tcp::stale_connections::StaleConnections;

use crate::error::Result;
use crate::store::Setting;

const PERIOD: Duration = Duration::from_secs(1);

impl Dispatcher {
    /// Refreshes what readers see of the running tournaments and the workers.
    pub(crate) fn forecast(&mut self) -> Result<()> {
        let now = self.now;
        self.next_forecast = now.elapsed + PERIOD;
        self.workers.save_with_leases(&self.store)?;
        self.note_absences();
        for id in self.tournaments.keys().copied().collect::<Vec<_>>() {
            if let Some(cause) = self.start_when_due(id)? {
                self.tournaments
                    .entry(id)
                    .and_modify(|it| it.loaded.header.waiting = Some(cause));
                continue;
            }
            let active = &self.tournaments[&id];
            let is_idle = !active.queue.has_games_out() && active.handshake.is_none();
            let unplayable =
                (self.unplayable_part(active)).or_else(|| active.awaited_brains(&self.dial_ins));
            let waiting = unplayable
                .clone()
                .or_else(|| self.stale_connections.why_blocked(active))
                .or_else(|| self.why_idle(active).filter(|_| is_idle));
            let awaits_draw =
                active.loaded.header.seeded && (active.draw_due || active.drawing.is_some());
            let is_stuck = is_idle && !awaits_draw && self.local_tournaments.is_some();
            if let Some(cause) = unplayable.filter(|_| is_stuck) {
                // No other worker will join a local run, so waiting would not help.
                self.pause_with_cause(id, Cause::public(cause));
            }
            let Some(active) = self.tournaments.get_mut(&id) else {
                continue;
            };
            active.failures.forget_old_failures(now.elapsed);
            let is_stalled = !active.is_running() || is_idle && waiting.is_some();
            let header = &mut active.loaded.header;
            header.waiting = waiting;
            let played = header.games_played;
            if is_stalled {
                active.timing.forget_rate();
                header.expected_end_ms = None;
            } else if let Some(total) = header.games_total
                && let Some(seconds) = active.timing.seconds_left(now.elapsed, played, total)
            {
                header.expected_end_ms = Some(now.wall_ms.saturating_add((seconds * 1e3) as i64));
            }
        }
        if !self.tournaments.values().any(ActiveTournament::has_remotes)
            && self.permits.are_all_back(now.elapsed)
        {
            self.store.set(Setting::PermitsOut, None)?;
            self.stale_connections = StaleConnections::default();
        }
        Ok(())
    }

    /// Names the game, or a brain, that none of the connected workers can play.
    fn unplayable_part(&self, active: &ActiveTournament) -> Option<String> {
        let (needs, workers) = (&active.needs, self.workers.staying().map(|it| &it.hello));
        if let Some(lack) = needs.lack_of_all(workers.clone()) {
            return Some(format!("no worker fits the game, which {lack}"));
        }
        let workers = workers.filter(|worker| needs.lack(worker).is_none());
        let any_worker = workers.clone().next()?;
        active.playing_brains().find_map(|number| {
            let brain = active.brain(number);
            let lack = |worker| needs.brain_lack(worker, brain, active.conditions());
            let lacking = lack(any_worker)?;
            (workers.clone().all(|worker| lack(worker).is_some()))
                .then(|| format!("no worker fits {}, which {lacking}", brain.name))
        })
    }

    /// Why a tournament has no game in play, given that some worker fits each of its brains.
    fn why_idle(&self, active: &ActiveTournament) -> Option<String> {
        let is_present = |version| !active.absent.contains(&version);
        let is_playable = |it: &Table| it.members().iter().copied().all(is_present);
        let competition = &active.loaded.competition;
        if competition.is_league()
            && !competition.open_tables().any(is_playable)
            && let Some(why) = competition.why_league_is_idle(is_present)
        {
            // The fit that is under way may yet find a rating too wide.
            return (!active.draw_due && active.drawing.is_none()).then_some(why);
        }
        let has_open_tables = competition.is_league() || competition.open_tables().next().is_some();
        let fits_all = |worker| active.playing_brains().all(|it| active.fits(worker, &[it]));
        let id = active.loaded.header.id;
        let is_kept_by_another = |remote| self.permits.is_kept_from(id, remote);
        let is_ahead =
            |it: &ActiveTournament| it.level() > active.level() && it.queue.has_games_out();
        let cause = if !self.workers.all().any(|worker| worker.takes_work()) {
            // A local run needs no explanation: its own worker is about to join.
            self.local_tournaments
                .is_none()
                .then_some("no worker fits: none is connected")?
        } else if active.has_remotes() && self.permits.are_withheld(self.now.elapsed) {
            "after a restart, workers get ten seconds to let go of TCP brains"
        } else if active.all_remotes().any(is_kept_by_another) {
            "another tournament keeps the only connection to one of its brains; finish or stop that one"
        } else if has_open_tables && !self.workers.staying().any(fits_all) {
            "the games that are left may need a worker that fits all of their brains"
        } else if has_open_tables && self.has_held_games() {
            "the paced games of a paused tournament keep their slots; resume or stop that one"
        } else if has_open_tables && self.running_tournaments().any(is_ahead) {
            "a tournament of a higher level has the slots"
        } else {
            return None;
        };
        Some(cause.to_owned())
    }
}
