//! The stream to the coordinator. It is dialled again whenever it breaks, unless it was refused.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, bail};
use matchfarm_client::output::{note, safe_line, warn};
use matchfarm_proto::v1::dial_in_request::Kind as Request;
use matchfarm_proto::v1::dial_in_response::Kind;
use matchfarm_proto::{Client, ConnectError, EntryState, JoinUrl, v1};
use matchfarm_worker::program::Bridge;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Status};

use super::call;
use super::lines::Lines;
use crate::interrupts::Interrupts;

const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(2);
/// How long to wait for the last game's result before leaving.
const RESULT_WAIT: Duration = Duration::from_millis(500);

pub struct Session {
    url: JoinUrl,
    hello: v1::DialInHello,
    bridge: Arc<Bridge>,
    lines: Lines,
    /// They outlast a broken stream, which need not mean that their own have broken.
    calls: JoinSet<()>,
    /// Why the stream is broken, once that has been printed.
    outage: Option<String>,
}

/// Why a stream ended or could not be opened.
enum Ending {
    Temporary(String),
    Fatal(anyhow::Error),
}

impl From<Status> for Ending {
    fn from(status: Status) -> Self {
        match status.code() {
            Code::Unauthenticated
            | Code::PermissionDenied
            | Code::InvalidArgument
            | Code::NotFound
            | Code::AlreadyExists
            | Code::FailedPrecondition
            | Code::Unimplemented => Self::Fatal(status.into()),
            Code::Unavailable => Self::Temporary(status.message().to_owned()),
            _ => Self::Temporary("the connection to the coordinator broke".into()),
        }
    }
}

impl From<anyhow::Error> for Ending {
    fn from(error: anyhow::Error) -> Self {
        Self::Fatal(error)
    }
}

impl Session {
    pub fn new(url: JoinUrl, hello: v1::DialInHello, bridge: Arc<Bridge>, lines: Lines) -> Self {
        Self {
            url,
            hello,
            bridge,
            lines,
            calls: JoinSet::new(),
            outage: None,
        }
    }

    /// The first Ctrl-C lets the game in play finish, and the second does not.
    pub async fn run(mut self) -> anyhow::Result<()> {
        let mut interrupts = Interrupts::catch()?;
        let (leave, leaving) = watch::channel(false);
        let mut staying = std::pin::pin!(self.stay(leaving));
        if let Some(outcome) = interrupts.unless(&mut staying).await {
            return outcome;
        }
        leave.send_replace(true);
        interrupts.ignore_repeated_signal().await;
        interrupts.unless(staying).await.unwrap_or(Ok(()))
    }

    async fn stay(&mut self, mut leaving: watch::Receiver<bool>) -> anyhow::Result<()> {
        let mut back_off = FIRST_BACK_OFF;
        loop {
            let cause = match self.attend(&mut leaving).await {
                Ok(()) => return Ok(()),
                Err(Ending::Fatal(error)) => return Err(error),
                Err(Ending::Temporary(cause)) => cause,
            };
            if self.outage.is_none() {
                back_off = FIRST_BACK_OFF;
            }
            if self.outage.as_ref() != Some(&cause) {
                warn(format!("{}; trying again", safe_line(&cause)));
            }
            self.outage = Some(cause);
            // Jitter keeps a whole class from dialling at the same moment.
            tokio::select! {
                () = sleep(back_off.mul_f64(rand::random_range(0.5..=1.0))) => {}
                _ = leaving.wait_for(|&is_leaving| is_leaving) => return Ok(()),
            }
            back_off = (back_off * 2).min(LONGEST_BACK_OFF);
        }
    }

    /// Returns the client, and how long a round trip to the coordinator takes.
    async fn dial(&self) -> Result<(Client, Duration), Ending> {
        let client = Client::connect(&self.url).await.map_err(|error| {
            // If this URL has worked before, another server has the address for now, as on a
            // network that wants a sign-in.
            let has_worked = self.hello.resumes.is_some();
            match has_worked || matches!(error, ConnectError::Unreachable { .. }) {
                true => Ending::Temporary(error.to_string()),
                false => Ending::Fatal(error.into()),
            }
        })?;
        let mut round_trip = Duration::MAX;
        for _ in 0..3 {
            let (began, request) = (Instant::now(), v1::GetJoinAddressRequest {});
            client.dial_in().get_join_address(request).await?;
            round_trip = round_trip.min(began.elapsed());
        }
        Ok((client, round_trip))
    }

    /// Serves one stream. `Ok` means that the entrant has left.
    async fn attend(&mut self, leaving: &mut watch::Receiver<bool>) -> Result<(), Ending> {
        let (requests, unsent) = mpsc::unbounded_channel();
        // If the stream has closed, the next read from it reports why.
        let send = |kind| drop(requests.send(v1::DialInRequest { kind: Some(kind) }));
        send(Request::Hello(self.hello.clone()));
        let opening = async {
            let (client, round_trip) = self.dial().await?;
            let unsent = UnboundedReceiverStream::new(unsent);
            let responses = client.dial_in().dial_in(unsent).await?.into_inner();
            Ok::<_, Ending>((client, round_trip, responses))
        };
        let (client, round_trip, mut responses) = tokio::select! {
            opened = opening => opened?,
            _ = leaving.wait_for(|&is_leaving| is_leaving) => return Ok(()),
        };
        let mut is_leaving = false;
        loop {
            let response = tokio::select! {
                response = responses.message() => response?,
                Some(_) = self.calls.join_next() => continue,
                _ = leaving.wait_for(|&is_leaving| is_leaving), if !is_leaving => {
                    is_leaving = true;
                    send(Request::Leaving(true));
                    if !self.calls.is_empty() {
                        note("Finishing the game in play. Press Ctrl-C again to forfeit it.");
                    }
                    continue;
                }
                () = sleep(RESULT_WAIT), if is_leaving && self.calls.is_empty() => return Ok(()),
            };
            let hung_up = || Ending::Temporary("the coordinator hung up".into());
            match response.ok_or_else(hung_up)?.kind {
                Some(Kind::Welcome(_)) if self.hello.resumes.is_some() => {
                    self.outage = None;
                    note("Connected again.");
                }
                Some(Kind::Welcome(welcome)) => {
                    self.outage = None;
                    self.lines.welcome(&welcome, round_trip);
                }
                // Leaving breaks off a check, which is then no failure.
                Some(Kind::Entry(_)) if is_leaving => {}
                Some(Kind::Entry(entry)) => self.take_entry(&entry).await?,
                Some(Kind::Call(number)) => {
                    let answering = call::answer(client.clone(), self.bridge.clone(), number);
                    self.calls.spawn(answering);
                }
                Some(Kind::Game(game)) => self.lines.game(game)?,
                None => {}
            }
        }
    }

    async fn take_entry(&mut self, entry: &v1::Entry) -> anyhow::Result<()> {
        (self.hello.resumes, self.hello.is_new) = (Some(entry.id), false);
        let has_failed = matches!(
            entry.state(),
            Some(EntryState::Failed | EntryState::Unchecked)
        );
        // The brain's standard error is printed as it ends, and may be the explanation.
        while has_failed && self.calls.join_next().await.is_some() {}
        self.lines.entry(entry)?;
        let cause = safe_line(entry.cause.as_deref().unwrap_or_default());
        match entry.state() {
            Some(EntryState::Failed) => bail!("the brain failed its check: {cause}"),
            Some(EntryState::Unchecked) => Err(anyhow!("the brain could not be checked: {cause}")),
            _ => Ok(()),
        }
    }
}
