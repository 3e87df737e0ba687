//! Follows a tournament until it ends or the user presses Ctrl-C, then prints the standings.

mod dashboard;
pub(crate) mod dialogues;
pub(crate) mod draw_target;
mod ending;
mod progress_display;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use matchfarm_client::output::{self, Format};
use matchfarm_client::referee::is_referee_spec;
use matchfarm_client::report::standings::Standings;
use matchfarm_client::report::{forfeit, progress};
use matchfarm_core::rules::games::stored;
use matchfarm_core::tournament::formats;
use matchfarm_proto::TournamentState::{Finished, Paused, Running, Stopped};
use matchfarm_proto::v1::{
    PauseTournamentRequest, Progress, ResumeTournamentRequest, WatchTournamentRequest,
};
use matchfarm_proto::{Client, required};
use tonic::Status;

pub use self::dashboard::DashboardFlags;
use self::dashboard::RunDashboard;
pub use self::ending::Ending;
use self::progress_display::ProgressDisplay;
use crate::farm::{self, Farm, Need};
use crate::interrupts::{INTERRUPTED, Interrupts};
use crate::{Global, exit, folders};

const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// Has `start` queue a tournament with a running coordinator, and says how to follow it.
pub fn detach(
    global: &Global,
    format: Format,
    start: impl AsyncFnOnce(&Client) -> anyhow::Result<Progress>,
) -> anyhow::Result<ExitCode> {
    farm::with_client(global, Need::Detach, async |client| {
        let id = start(client).await?.id;
        Standings::fetch(client, id).await?.print_queued(format)?;
        output::note(format_args!("`matchfarm watch {id}` follows it."));
        Ok(ExitCode::SUCCESS)
    })
}

/// A command that follows a tournament.
pub struct Follower<'a> {
    pub global: &'a Global,
    /// How to open the farm. With [`Need::Play`], this command plays the games if no coordinator is
    /// running.
    pub need: Need,
    pub format: Format,
    pub dialogue_folder: Option<PathBuf>,
    pub dashboard: Option<RunDashboard>,
    pub ending: Ending,
}

pub enum Start {
    Follow(Box<Progress>),
    /// There is nothing to follow.
    Exit(ExitCode),
}

/// Resumes a paused or interrupted tournament.
pub async fn resume(client: &Client, tournament: String) -> anyhow::Result<Progress> {
    let request = ResumeTournamentRequest { tournament };
    let response = client.admin().resume_tournament(request).await?;
    Ok(required(response.into_inner().progress, "progress")?)
}

pub async fn pause(client: &Client, tournament: String) -> anyhow::Result<Progress> {
    let request = PauseTournamentRequest { tournament };
    let response = client.admin().pause_tournament(request).await?;
    Ok(required(response.into_inner().progress, "progress")?)
}

impl Follower<'_> {
    /// Opens the farm, lets `begin` find or start a tournament, and follows that.
    pub fn follow(
        &self,
        begin: impl AsyncFnOnce(&Farm, &mut Interrupts) -> anyhow::Result<Start>,
    ) -> anyhow::Result<ExitCode> {
        if let Some(folder) = &self.dialogue_folder {
            folders::warn_if_named_as_file(folder, "the log of dialogues");
            folders::check_writable(folder)?;
        }
        crate::block_on(async {
            let mut farm = Farm::open(self.global, self.need.clone()).await?;
            let mut interrupts = Interrupts::catch()?;
            let beginning = async {
                self.open_dashboard(&farm).await?;
                begin(&farm, &mut interrupts).await
            };
            let outcome = match beginning.await {
                Ok(Start::Follow(start)) => self.to_end(&mut farm, &start, &mut interrupts).await,
                Ok(Start::Exit(code)) => Ok(code),
                Err(error) => Err(error),
            };
            interrupts.unless(farm.close()).await;
            outcome
        })
    }

    async fn open_dashboard(&self, farm: &Farm) -> anyhow::Result<()> {
        match &self.dashboard {
            Some(dashboard) => dashboard.open(farm, self.global).await,
            None => Ok(()),
        }
    }

    async fn to_end(
        &self,
        farm: &mut Farm,
        start: &Progress,
        interrupts: &mut Interrupts,
    ) -> anyhow::Result<ExitCode> {
        let mut current = start.clone();
        let followed = async {
            loop {
                let standings = self.wait(farm, current.id).await?;
                self.conclude(farm, &standings).await?;
                match self.ending.test_after(&standings.progress) {
                    Some(test) => {
                        if self.format == Format::Text {
                            output::print_line("")?;
                        }
                        current = test.start(farm.client(), &standings.progress).await?;
                    }
                    None => return Ok(self.ending.status(&standings.progress)),
                }
            }
        };
        if let Some(outcome) = interrupts.unless(followed).await {
            let code = outcome.unwrap_or_else(|error: anyhow::Error| exit::report(&error));
            if let Some(dashboard) = &self.dashboard {
                dashboard.linger(farm, interrupts).await;
            }
            return Ok(code);
        }
        interrupts.ignore_repeated_signal().await;
        if let Some(Err(error)) = interrupts.unless(self.leave(farm, &current)).await {
            exit::report(&error);
        }
        Ok(INTERRUPTED.into())
    }

    fn plays_locally(&self, farm: &Farm) -> bool {
        farm.is_local() && matches!(self.need, Need::Play { .. })
    }

    /// The advice on how to resume. It repeats `--slots`, which is not stored, because a different
    /// number of slots would change the conditions of an engine test.
    fn resume_hint(&self, id: u64) -> String {
        let flag = match self.need {
            Need::Play {
                slots: Some(slots), ..
            } => format!(" --slots {slots}"),
            _ => String::new(),
        };
        format!("`matchfarm resume {id}{flag}` carries on")
    }

    /// Waits until no more games will be played, reconnecting whenever the coordinator is lost.
    async fn wait(&self, farm: &mut Farm, id: u64) -> anyhow::Result<Standings> {
        let mut display = ProgressDisplay::new();
        loop {
            let folder = self.dialogue_folder.as_deref();
            let outcome = tokio::select! {
                outcome = self.watch(farm, id, &mut display) => outcome,
                error = farm.local_failure() => Err(error),
                never = dialogues::keep_up(farm.client(), id, folder) => match never {},
            };
            match outcome {
                Err(error) if error.downcast_ref().is_some_and(farm::is_outage) => {
                    self.reconnect(farm, id, &display).await?
                }
                outcome => return outcome,
            }
        }
    }

    async fn watch(
        &self,
        farm: &Farm,
        id: u64,
        display: &mut ProgressDisplay,
    ) -> anyhow::Result<Standings> {
        let tournament = id.to_string();
        let request = WatchTournamentRequest { tournament };
        let mut results = farm.client().results();
        let mut updates = results.watch_tournament(request).await?.into_inner();
        while let Some(update) = updates.message().await? {
            let progress = required(update.progress, "progress")?;
            update.warnings.iter().for_each(|it| display.warn(it));
            let is_over = match progress.state() {
                Some(Running) => !farm.is_live(),
                Some(Paused) if progress.pause_cause.is_some() => true,
                // A standing coordinator, or a run with a dashboard, waits for someone to resume it.
                Some(Paused) => farm.is_local() && self.dashboard.is_none(),
                _ => true,
            };
            if is_over {
                return Standings::fetch(farm.client(), id).await;
            }
            display.show(&progress);
        }
        Err(Status::unavailable("the coordinator is shutting down").into())
    }

    async fn reconnect(
        &self,
        farm: &mut Farm,
        id: u64,
        display: &ProgressDisplay,
    ) -> anyhow::Result<()> {
        tokio::time::sleep(RECONNECT_PAUSE).await;
        // Perhaps only the connection broke, as it does when this process is suspended.
        if Standings::fetch(farm.client(), id).await.is_ok() {
            return Ok(());
        }
        if farm.is_local() {
            return self.take_over(farm, id).await;
        }
        display.say("Lost the coordinator; waiting for it to come back.");
        loop {
            // Opened afresh, since a coordinator on the data folder may be back on another port.
            if let Ok(standing) = Farm::open(self.global, Need::Detach).await {
                std::mem::replace(farm, standing).close().await;
                display.say("The coordinator is back.");
                return self.open_dashboard(farm).await;
            }
            tokio::time::sleep(RECONNECT_PAUSE).await;
        }
    }

    /// Reopens the farm after the local run whose coordinator we used has gone.
    async fn take_over(&self, farm: &mut Farm, id: u64) -> anyhow::Result<()> {
        let reopened = Farm::open(self.global, self.need.clone()).await?;
        std::mem::replace(farm, reopened).close().await;
        self.open_dashboard(farm).await?;
        let progress = Standings::fetch(farm.client(), id).await?.progress;
        if self.plays_locally(farm) && progress.state() == Some(Running) {
            resume(farm.client(), id.to_string()).await?;
        }
        Ok(())
    }

    async fn report(&self, farm: &Farm, standings: &Standings) -> anyhow::Result<()> {
        // A write error is returned last, so that the forfeits and dialogues are still written.
        let printed = self.ending.print(standings, self.format);
        forfeit::summarise(farm.client(), standings).await;
        if let Some(folder) = &self.dialogue_folder {
            dialogues::write(farm.client(), standings.progress.id, folder).await?;
        }
        Ok(printed?)
    }

    async fn conclude(&self, farm: &Farm, standings: &Standings) -> anyhow::Result<()> {
        let reported = self.report(farm, standings).await;
        let progress = &standings.progress;
        let (label, id) = (progress::label(progress), progress.id);
        let resume_hint = self.resume_hint(id);
        match (progress.state(), &progress.pause_cause) {
            (Some(Finished), _) => {}
            (Some(Stopped), _) => output::note(format_args!(
                "Someone stopped {label}. That is final, but its games stay: `matchfarm games {id}`."
            )),
            (Some(Paused), Some(cause)) => {
                let spec = &progress.game;
                let copies = if is_referee_spec(spec) && stored::digest_in(spec).is_some() {
                    format!(
                        "The tournament keeps its own copy of the referee. To change it, test \
                         yours with `matchfarm rules FILE`, then `matchfarm stop {id}` and `run` anew."
                    )
                } else if formats::is_league(&progress.format) {
                    format!(
                        "The league keeps its own copy of each brain. To change one, use \
                         `matchfarm enter {id} BRAIN --name NAME`."
                    )
                } else {
                    format!(
                        "The tournament keeps its own copy of each brain. To change one, use \
                         `matchfarm replace {id} NAME BRAIN`."
                    )
                };
                bail!(
                    "the farm paused {label}: {cause}\nOnce that is put right, {resume_hint}.\n{copies}"
                )
            }
            (Some(Paused), None) => {
                output::note(format_args!("Someone paused {label}; {resume_hint}."))
            }
            _ => bail!("nothing is playing {label}; {resume_hint}"),
        }
        reported
    }

    /// Handles Ctrl-C: pauses a tournament that this command plays, and otherwise only detaches.
    async fn leave(&self, farm: &Farm, start: &Progress) -> anyhow::Result<()> {
        let (label, id) = (progress::label(start), start.id);
        if !self.plays_locally(farm) {
            output::note(format_args!(
                "Detached from {label}, which goes on. `matchfarm watch {id}` follows it again, \
                 and `matchfarm pause {id}` pauses it."
            ));
            return Ok(());
        }
        let paused = pause(farm.client(), id.to_string()).await;
        let standings = Standings::fetch(farm.client(), id).await?;
        // Pausing fails if the last game has just ended, and that is not an error.
        if standings.progress.state() == Some(Running) {
            paused.with_context(|| format!("cannot pause {label}"))?;
        }
        // Ctrl-C also ends the rest of a pipeline, so a write error must not prevent the note
        // below.
        let reported = self.report(farm, &standings).await;
        if standings.progress.state() == Some(Paused) {
            let games = progress::games_text(&standings.progress);
            let resume_hint = self.resume_hint(id);
            output::note(format_args!("Paused {label} after {games}; {resume_hint}."));
        }
        reported
    }
}
