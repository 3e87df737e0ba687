//! Taking in what workers report: checking it, and storing each game once.

pub(super) mod brains;
mod unproved;
mod voids;

use std::time::Duration;

use matchfarm_core::brains::brain::Source;
use matchfarm_core::key::GameKey;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::referee::{Outcome, SeatOutcome, Seats};
use matchfarm_proto::v1::coordinator_message::Kind;
use matchfarm_proto::{Feature, v1};
use tracing::info;

use super::Dispatcher;
use super::state::ids::WorkerId;
use crate::error::Result;
use crate::store::{NewGame, TournamentId};

const LONGEST_WORKER_TEXT: usize = 1000;

/// Shortens a worker's text and removes control characters, so that it can be shown on one line.
pub(super) fn printable(text: &str) -> String {
    let characters = text.chars().filter(|c| !c.is_control());
    characters.take(LONGEST_WORKER_TEXT).collect()
}

/// A report of a game that is still wanted, and that has passed its checks.
struct VerifiedReport<'a> {
    tournament: TournamentId,
    key: GameKey,
    entrants: Seats<u32>,
    outcome: Outcome,
    played: &'a v1::PlayedGame,
}

impl VerifiedReport<'_> {
    /// Each seat's entrant, and how it fared.
    fn seats(&self) -> impl Iterator<Item = (u32, &SeatOutcome)> {
        self.entrants.iter().copied().zip(self.outcome.seats.iter())
    }
}

impl Dispatcher {
    /// Every report gets a receipt, so that the worker stops repeating it.
    pub(super) fn take_report(&mut self, worker: WorkerId, mut report: v1::Report) -> Result<()> {
        let ticket = report.ticket.take().unwrap_or_default();
        let played = report.played.take().unwrap_or_default();
        let refusal = match self.verify_report(worker, &ticket, report.game, &played) {
            Ok(Some(checked)) if self.accepts_result(worker, &checked) => {
                self.learn_of_brains(worker, checked.tournament, &checked.entrants, &report)?;
                self.learn_of_referee(checked.tournament, &report)?;
                let took = Duration::from_micros(report.duration_us);
                self.store_game(worker, checked, took, ticket.id)?;
                None
            }
            Ok(_) => None,
            Err(refusal) => Some(refusal),
        };
        let receipt = v1::Receipt {
            ticket: ticket.id,
            game: report.game,
            refusal,
        };
        self.workers.send(worker, Kind::Receipt(receipt));
        Ok(())
    }

    /// Checks a report's ticket and its game. `Ok(None)` means that the game is not wanted:
    /// the report is a repeat, or the tournament has ended or been corrected since.
    fn verify_report<'a>(
        &mut self,
        worker: WorkerId,
        ticket: &v1::Ticket,
        game: Option<v1::GameKey>,
        played: &'a v1::PlayedGame,
    ) -> Result<Option<VerifiedReport<'a>>, String> {
        let holder = self.workers.get(worker);
        let is_sealed = holder.is_some_and(|holder| self.sealer.verify(ticket, holder));
        let key = game.filter(|game| is_sealed && ticket.games.contains(game));
        let key = GameKey::from(key.ok_or("the game was not leased to this worker")?);
        self.shrink_lease(ticket.id, |game| game == key);
        let Some(tournament) = self.find_by_uuid(&ticket.tournament) else {
            return Ok(None);
        };
        let active = &self.tournaments[&tournament];
        let Some(seating) = active.wanted_from(key, ticket.attempt) else {
            return Ok(None);
        };
        let definition = &active.loaded.header.definition;
        let outcome = active.referee.verify(definition, &seating, played);
        let outcome = outcome.inspect_err(|why| {
            let cause = format!("its report was refused: {why}");
            self.note_fault(worker, tournament, key, &cause, None);
        })?;
        Ok(Some(VerifiedReport {
            tournament,
            key,
            entrants: seating.entrants,
            outcome,
            played,
        }))
    }

    /// Whether to store the result. A brain that did not start forfeits only if the worker is
    /// unlikely to be at fault. Otherwise the game is played again, on another worker if possible.
    fn accepts_result(&mut self, worker: WorkerId, game: &VerifiedReport) -> bool {
        let starts = || game.seats().map(|(brain, seat)| (brain, seat.started()));
        if self.excuses_start(game.tournament, starts()) {
            return false;
        }
        let active = self.tournaments.get_mut(&game.tournament);
        let Some((active, worker)) = active.zip(self.workers.get(worker)) else {
            return false;
        };
        let mut suspects = Vec::new();
        for (seat, (brain, started)) in starts().enumerate() {
            if !matches!(active.brain(brain).source, Source::Broken(_)) {
                (active.failures).note_start(brain, worker.row, started, self.now.elapsed);
                suspects.extend((!started).then_some((seat, brain)));
            }
        }
        let active = &self.tournaments[&game.tournament];
        let others = self.alternatives(active, worker, &game.entrants);
        let is_doubted = !suspects.is_empty()
            && (self.awaits_reconnections()
                || (active.failures).deserves_second_opinion(&game.entrants, worker.row, others));
        for &(seat, brain) in suspects.iter().filter(|_| is_doubted) {
            let name = active.loaded.name(brain);
            let cause = game.played.incident_of(seat).map_or("", |it| &it.message);
            info!(
                "{name:?} did not start on {}, so another worker will try: {cause:?}",
                worker.name
            );
        }
        !is_doubted
    }

    fn store_game(
        &mut self,
        worker: WorkerId,
        game: VerifiedReport,
        took: Duration,
        ticket: u64,
    ) -> Result<()> {
        let active = self.tournaments.get_mut(&game.tournament);
        let Some((active, worker)) = active.zip(self.workers.get_mut(worker)) else {
            return Ok(());
        };
        let (tournament, key, reason) = (game.tournament, game.key, game.outcome.reason);
        let id = self.store.insert_game(&NewGame {
            tournament,
            key,
            entrants: &game.entrants,
            worker: Some(worker.row),
            finished_at_ms: self.now.wall_ms,
            played: game.played,
        })?;
        let features = &worker.hello.features;
        if Feature::lacking(features).next().is_some() {
            let seats = game.seats().map(|(brain, seat)| (brain, seat.forfeit));
            (self.store).note_older_worker(tournament, worker.row, features, id, seats)?;
        }
        active.record(key, &game.outcome);
        if let Some(tuning) = &mut active.tuning {
            tuning.record(&self.store, key)?;
        }
        let totals = &mut self.output.totals;
        totals.games_stored += 1;
        // A board game ends at its first forfeit, and a referee's game may go on.
        let has_referee = active.needs.has_referee();
        let forfeits = game.outcome.seats.iter().filter_map(|seat| seat.forfeit);
        let mut has_failed_in_play = false;
        for forfeit in forfeits.take(if has_referee { usize::MAX } else { 1 }) {
            *totals.forfeits.entry(forfeit.to_string()).or_default() += 1;
            has_failed_in_play |= forfeit != Reason::NoStart;
        }
        active.failures.note_result(key, worker.row);
        worker.count_game(has_failed_in_play);
        if has_referee || reason != Reason::NoStart {
            active.timing.note_game(took);
        }
        let starts = game.seats().map(|(brain, seat)| (brain, seat.started()));
        self.tell_dial_ins(tournament, id, starts);
        if let Some(lease) = self.leases.get_mut(&ticket) {
            lease.spent += took.as_secs_f64();
        }
        Ok(())
    }

    fn learn_of_referee(&mut self, id: TournamentId, report: &v1::Report) -> Result<()> {
        let active = self.tournaments.get_mut(&id);
        let Some(active) = active.filter(|active| active.needs.has_referee()) else {
            return Ok(());
        };
        active.needs.note_seats_at_once(report.seats_at_once);
        let mut notices = report.referee_notices.iter();
        notices.try_for_each(|notice| self.store.add_referee_notice(id, &printable(notice)))
    }
}
