//! A slot plays one game at a time. It keeps the last game's brains running ("warm"), in case they
//! play the next one too.

use std::sync::Arc;
use std::time::Instant;

use matchfarm_core::referee::details::GameDetails;
use matchfarm_core::referee::played::{PlayedGame, Reason};
use matchfarm_core::referee::{Observer, Void};
use matchfarm_core::rules::game::{Game, Side};
use matchfarm_proto::v1;

use super::board::BoardReferee;
use super::held_cores::{HeldCores, held_threads};
use super::host::Host;
use super::job::{Entrant, Finished, Hold, Job, SeatReport, Task, Voided};
use super::live::{Capture, Pacing};
use super::local_player::LocalPlayer;
use super::pinning::Pinning;
use super::proofs::with_scaled_clocks;
use super::referee::Table;
use crate::abort::Abort;
use crate::os;

pub struct Slot {
    host: Arc<Host>,
    index: usize,
    /// The players of the last game, each with its entrant's number.
    warm: Vec<(u32, LocalPlayer)>,
    /// The referee program and the brains of the last game, if it had one.
    refereed: Option<Table>,
    pinning: Pinning,
    held_cores: HeldCores,
}

impl Slot {
    pub(crate) fn new(host: Arc<Host>, index: usize) -> Self {
        Self {
            host,
            index,
            warm: Vec::new(),
            refereed: None,
            pinning: Pinning::default(),
            held_cores: HeldCores::default(),
        }
    }

    /// Plays a game to its end, blocking this thread.
    pub(crate) fn play_task(
        &mut self,
        task: &Task,
        pacing: &mut Pacing<'_>,
    ) -> Result<v1::Report, Voided> {
        let _span = tracing::debug_span!("slot", index = self.index).entered();
        let Task { job, abort, .. } = task;
        let game = self.host.game(&job.conditions.game).map_err(Void)?;
        let (host, has_referee) = (self.host.clone(), game.referee().is_some());
        let began = Instant::now();
        let factor = host.prove_for(job, has_referee, abort)?;
        let scaled = factor.map(|factor| with_scaled_clocks(job, factor, has_referee));
        let _playing = host.proofs.begin_game(job.slots as usize, abort)?;
        // A build would otherwise make the forecast of the tournament's end far too late.
        pacing.held_for += began.elapsed();
        pacing.capture.set_scale_factor(factor);
        let mut report = self.play_job(game, scaled.as_ref().unwrap_or(job), abort, pacing)?;
        if let Some(played) = &mut report.played {
            played.scale_factor = factor;
        }
        Ok(report)
    }

    fn play_job(
        &mut self,
        game: Arc<dyn Game>,
        job: &Job,
        abort: &Abort,
        pacing: &mut Pacing<'_>,
    ) -> Result<v1::Report, Voided> {
        let Some(spec) = game.referee() else {
            self.refereed = None;
            return Ok(self.play_board(game, job, abort, pacing)?.into());
        };
        if !self.refereed.as_ref().is_some_and(|it| it.plays(job)) {
            self.stop_brains();
        }
        let table = self
            .refereed
            .get_or_insert_with(|| Table::new(&self.host, job));
        table.play(&*game, spec, job, abort, pacing)
    }

    /// Plays one game for no coordinator, and stops its brains. Its clocks are multiplied by `factor`.
    #[doc(hidden)]
    pub fn play_alone(
        host: Arc<Host>,
        mut job: Job,
        factor: Option<f64>,
    ) -> Result<v1::Report, Voided> {
        if let Some(factor) = factor {
            let game = host.game(&job.conditions.game).map_err(Void)?;
            job = with_scaled_clocks(&job, factor, game.referee().is_some());
        }
        let task = Task {
            ticket: 0,
            game: v1::GameKey::default(),
            job,
            abort: Abort::default(),
            hold: Hold::default(),
            connects: false,
        };
        let capture = Capture::default();
        let mut report = Self::new(host, 0).play_task(&task, &mut Pacing::new(&task, &capture))?;
        report.played.get_or_insert_default().scale_factor = factor;
        Ok(report)
    }

    fn play_board(
        &mut self,
        game: Arc<dyn Game>,
        job: &Job,
        abort: &Abort,
        observer: &mut dyn Observer,
    ) -> Result<Finished, Void> {
        let referee = BoardReferee::new(&self.host, game, job)?;
        if !job.extras.wait.is_zero() && !self.warm.is_empty() {
            (abort.sleep(job.extras.wait)).map_err(|it| Void(it.to_string()))?;
        }
        let mut players = self.seat_players(job, &referee.game, abort);
        let played = referee.play(job, &mut players, observer);
        let outcome = played.as_ref().ok().map(PlayedGame::outcome);

        let mut details = GameDetails::default();
        if let Ok(played) = &played {
            for side in Side::BOTH {
                players[played.seat_of(side)].add_details(side, played, &mut details);
            }
        }
        if played.is_ok() {
            details.usage = players.iter_mut().map(LocalPlayer::usage).collect();
        }
        let trees = players.iter().map(LocalPlayer::pinnable).collect();
        let report = |(seat, player): (usize, &mut LocalPlayer)| {
            let forfeit = outcome.as_ref().and_then(|it| it.seats[seat].forfeit);
            let mut report = report_on(&job.seats[seat], player, forfeit);
            report.notices.extend(player.lasting_notice());
            let threads = job.seats.iter().map(|entrant| entrant.brain.threads);
            report
                .notices
                .extend(player.crowding(threads.fold(0, u32::saturating_add)));
            report
        };
        let seats = players.iter_mut().enumerate().map(report).collect();
        for (entrant, mut player) in job.seats.iter().zip(players) {
            player.leave_game(outcome.is_some());
            self.warm.push((entrant.number, player));
        }
        let played = played?;
        self.pinning.after_game(&played, trees);
        // Whatever cancelled the game, such as a lost network, may also have caused the forfeit.
        if outcome.is_some_and(|outcome| outcome.reason.is_forfeit()) {
            abort.check().map_err(|it| Void(it.to_string()))?;
        }
        Ok(Finished {
            played,
            details,
            seats,
        })
    }

    /// A player for each seat. A brain that played the last game keeps its process.
    fn seat_players(&mut self, job: &Job, game: &Arc<dyn Game>, abort: &Abort) -> Vec<LocalPlayer> {
        let players = job.seats.iter().map(|entrant| {
            self.take_warm(job, entrant).unwrap_or_else(|| {
                let (brain, conditions) = (entrant.brain.clone(), job.conditions.clone());
                LocalPlayer::new(&self.host, brain, game.clone(), conditions)
                    .in_tournament(&job.tournament)
                    .with_lasting_folder(job.extras.lasting_folder)
                    .keeping_pv(job.extras.keep_pv)
                    .with_extras(job.extras.of_brain(&entrant.brain.name))
            })
        });
        let mut players: Vec<LocalPlayer> = players.collect();
        // Brains that sit this game out give up their memory and connections before others start.
        if !self.warm.is_empty() {
            self.stop_brains();
        }
        let trees: Vec<_> = players.iter().map(LocalPlayer::tree).collect();
        let cores = self.deal_cores(job);
        for (seat, (player, cores)) in players.iter_mut().zip(cores).enumerate() {
            let mut opponents = trees.clone();
            opponents.remove(seat);
            player.join_game(opponents, cores, abort);
            if let Some(options) = job.tuned.get(seat) {
                player.tune(options);
            }
        }
        players
    }

    /// The two sides think in turn, so they share their cores unless one ponders.
    fn deal_cores(&mut self, job: &Job) -> Vec<Vec<usize>> {
        let brains = || job.seats.iter().map(|entrant| &entrant.brain);
        let threads = Vec::from_iter(brains().map(|it| held_threads(it, job.extras.hold_cores)));
        let most = match brains().any(|it| job.extras.of_brain(&it.name).ponder) {
            true => self.host.cores_for(job.slots as usize),
            false => 0,
        };
        self.held_cores.deal(&threads, most)
    }

    fn take_warm(&mut self, job: &Job, entrant: &Entrant) -> Option<LocalPlayer> {
        let fits = |(number, player): &(u32, LocalPlayer)| {
            *number == entrant.number && player.plays(job, &entrant.brain)
        };
        let index = self.warm.iter().position(fits)?;
        Some(self.warm.swap_remove(index).1)
    }

    /// Closes the connections to remote brains, except those that the host keeps.
    pub(crate) fn close_connections(&mut self) {
        self.warm.retain(|(_, player)| !player.is_remote());
        self.refereed.iter_mut().for_each(Table::close_connections);
    }

    /// Ends the last game's brains, local and remote, and its referee program.
    pub(crate) fn stop_brains(&mut self) {
        os::unpin();
        self.warm.clear();
        self.held_cores = HeldCores::default();
        self.refereed = None;
    }
}

fn report_on(entrant: &Entrant, player: &mut LocalPlayer, forfeit: Option<Reason>) -> SeatReport {
    SeatReport {
        brain: entrant.number,
        ending: match forfeit {
            Some(Reason::Crash) => player.how_it_ended(),
            _ => None,
        },
        engine_digest: player.digest.clone(),
        given_name: player.given_name().map(Into::into),
        notices: player.notices(),
        search_faults: player.search_faults(),
    }
}

#[cfg(test)]
mod tests;
