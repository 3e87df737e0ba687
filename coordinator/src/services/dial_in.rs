//! `DialInService`: entering a brain that runs on its entrant's machine, and keeping it present.

use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, Remote, Source};
use matchfarm_core::brains::{dial_in, protocols};
use matchfarm_core::rules::games;
use matchfarm_proto::v1::dial_in_request::Kind as Incoming;
use matchfarm_proto::v1::dial_in_response::Kind;
use matchfarm_proto::v1::dial_in_service_server::DialInService;
use matchfarm_proto::{EntryState, micros, required, v1};
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::time::sleep;
use tonic::{Request, Response, Status, Streaming};

use super::entries::{admit_for_game, admit_for_tournament, enter, own_game};
use super::{Reply, ReplySender, Services, Stream};
use crate::access::{Caller, Role};
use crate::admission::tidy_name;
use crate::dispatch::state::dial_ins::{Session, Signal, Stage};
use crate::dispatch::{Dispatcher, check_conditions};
use crate::entries::dial_in::{Target, title};
use crate::entries::open;
use crate::error::{Error, Result};
use crate::store::{EntryDetails, Store, StoredEntry};

/// How often an entrant whose check waits is told why.
const WAITING_PERIOD: Duration = Duration::from_secs(2);

/// A brain whose session has begun.
struct Joined {
    address: String,
    welcome: v1::DialInWelcome,
    /// The folders of the entrant's older uploads that can now be deleted.
    needless: Vec<String>,
}

fn chosen<T: std::str::FromStr>(what: &str, word: &str) -> Result<Option<T>> {
    let parsed = (!word.is_empty()).then(|| word.parse()).transpose();
    parsed.map_err(|_| Error::Invalid(format!("{word:.40} is no {what}")))
}

/// What stays the same for as long as the entrant's program and its settings do.
fn program_of(hello: &v1::DialInHello) -> String {
    let parts = [&*hello.fingerprint, &hello.protocol, &hello.line_ending];
    blake3::hash(parts.join("\0").as_bytes()).to_hex()[..16].to_owned()
}

fn brain_of(hello: &v1::DialInHello, name: &str, remote: Remote, target: &Target) -> Result<Brain> {
    let game = games::parse(&target.game).map_err(Error::invalid)?;
    let imposed = (target.open.as_ref()).and_then(|it| it.extras.uploads.protocol);
    let protocol = chosen("protocol", &hello.protocol)?.or(imposed);
    Ok(Brain {
        protocol: protocol.unwrap_or(protocols::usual(&*game)),
        line_ending: chosen("line ending", &hello.line_ending)?,
        // With a call for each game, a dropped one can cost no other game.
        restart: true,
        ..Brain::new(name, Source::Remote(remote))
    })
}

/// The entry that a broken stream had, or the newest one for the target if it is the same program.
fn earlier_entry(
    store: &Store,
    entries: &[v1::Entry],
    hello: &v1::DialInHello,
    target: &Target,
) -> Result<Option<u64>> {
    let tournament = target.open.as_ref().map(|it| it.id);
    let may_play =
        |it: &&v1::Entry| matches!(it.state(), Some(EntryState::Waiting | EntryState::Passed));
    let is_wanted = |it: &&v1::Entry| match hello.resumes {
        Some(id) => it.id == id,
        None => !hello.is_new && it.game == target.game && it.tournament_id == tournament,
    };
    let Some(entry) = entries.iter().filter(may_play).find(is_wanted) else {
        return Ok(None);
    };
    let brain = store.entry_brain(entry.id)?;
    let is_same = (brain.as_ref().and_then(Brain::remote))
        .is_some_and(|it| it.address.contains(&program_of(hello)));
    Ok(is_same.then_some(entry.id))
}

fn join(
    dispatcher: &mut Dispatcher,
    caller: &Caller,
    hello: &v1::DialInHello,
    target: Target,
    signals: UnboundedSender<Signal>,
) -> Result<Joined> {
    let (store, token) = (dispatcher.store(), caller.token);
    let entries = store.entries(Some(token), false)?;
    let (address, program) = (dial_in::address(token, &target.game), program_of(hello));
    let conditions = (target.open.as_ref()).map(open::check_conditions);
    let conditions = conditions.unwrap_or_else(|| check_conditions(target.game.clone()));
    let mut welcome = v1::DialInWelcome {
        tournament_name: target.open.as_ref().map(|it| it.definition.name.clone()),
        game_title: title(&target.game),
        warnings: Vec::new(),
        margin_us: micros(conditions.margin),
    };
    let (entry, needless) = match earlier_entry(store, &entries, hello, &target)? {
        Some(id) => (id, Vec::new()),
        None => {
            // Each entry differs from the last, so that a league makes it a new version.
            let version = format!("{program}-{}", dispatcher.now().wall_ms);
            let remote = Remote::dialled_in(&address, &version);
            let brain = brain_of(hello, &caller.name, remote, &target)?;
            let admitted = match &target.open {
                Some(header) => admit_for_tournament(store, &header.id.to_string(), brain, "")?,
                None => admit_for_game(store, token, brain, &target.game)?,
            };
            let details = EntryDetails {
                label: tidy_name(&hello.label).unwrap_or_default(),
                warnings: admitted.warnings,
                originals: Vec::new(),
                sender: caller.member.clone(),
            };
            let entry = StoredEntry {
                id: 0,
                token,
                game: admitted.game,
                // It has no files, so this folder is never made.
                folder: uuid::Uuid::new_v4().to_string(),
                brain: admitted.brain,
                tournament: admitted.tournament,
            };
            enter(dispatcher, entry, &details)?
        }
    };
    let waits = |it: &&v1::Entry| it.state() == Some(EntryState::Waiting);
    let is_displaced = |it: &&v1::Entry| it.dialled_in && it.game == target.game && it.id != entry;
    for displaced in entries.iter().filter(waits).filter(is_displaced) {
        dispatcher.cancel_entry_check(displaced.id);
        (dispatcher.store()).give_up_entry(displaced.id, "a newer program took its place")?;
    }
    welcome.warnings = dispatcher.note_other_program(&address, &program, entry)?;
    let stage = Stage::Checking;
    let session = Session {
        token,
        entry,
        stage,
        signals,
    };
    dispatcher.dial_in(&address, session);
    Ok(Joined {
        address,
        welcome,
        needless,
    })
}

/// A game's result, with the cause if the entrant's own brain forfeited it. `None` if it is gone.
fn result_for(store: &Store, token: u64, id: u64) -> Result<Option<v1::OwnGame>> {
    let Some(&place) = store.own_places(token, id)?.first() else {
        return Ok(None);
    };
    let mut own = own_game(store, id, place)?;
    let mut incidents = store.incidents(id)?;
    incidents.retain(|it| {
        it.seat
            .map(|it| it as usize)
            .or(it.side().map(|it| it.index()))
            == Some(place)
    });
    if let Some(played) = own.game.as_mut().and_then(|it| it.played.as_mut()) {
        let without_logs = |incident| v1::Incident {
            dialogue: String::new(),
            stderr: String::new(),
            ..incident
        };
        played.incidents = incidents.into_iter().map(without_logs).collect();
    }
    Ok(Some(own))
}

impl Services {
    async fn attend(
        self,
        caller: Caller,
        mut messages: Streaming<v1::DialInRequest>,
        replies: ReplySender<v1::DialInResponse>,
    ) -> Result<(), Status> {
        let (writer, token) = (self.writer()?, caller.token);
        let reply = |kind| replies.send(v1::DialInResponse { kind: Some(kind) });
        let Some(Incoming::Hello(hello)) = required(messages.message().await?, "hello")?.kind
        else {
            return Err(Status::invalid_argument(
                "the first message must be a hello",
            ));
        };
        let finding = self.read(move |store| Ok((Target::of(store, token, &hello)?, hello)));
        let (target, hello) = finding.await?;
        let (own, mut signals) = mpsc::unbounded_channel();
        let sender = own.clone();
        let joining = (writer.event_loop).call(move |it| join(it, &caller, &hello, target, sender));
        let Joined {
            address,
            welcome,
            needless,
        } = joining.await?;
        let files = writer.files.clone();
        tokio::task::spawn_blocking(move || needless.iter().for_each(|it| files.discard_entry(it)));
        reply(Kind::Welcome(welcome)).await?;
        let (mut told, mut is_leaving) = (v1::Entry::default(), false);
        loop {
            let signal = tokio::select! {
                signal = signals.recv() => required(signal, "signal")?,
                () = sleep(WAITING_PERIOD), if told.report.is_none() => Signal::News,
                message = messages.message() => {
                    if message?.is_none() {
                        return Ok(());
                    }
                    if !std::mem::replace(&mut is_leaving, true) {
                        let (address, own) = (address.clone(), own.clone());
                        writer.event_loop.tell(move |it| it.let_leave(&address, &own));
                    }
                    continue;
                }
            };
            match signal {
                Signal::End(status) => return Err(status),
                Signal::Call(number) => reply(Kind::Call(number)).await?,
                Signal::News => {
                    let (address, own) = (address.clone(), own.clone());
                    let asking =
                        (writer.event_loop).call(move |it| it.dial_in_news(&address, &own));
                    let Some((entry, games)) = asking.await? else {
                        continue;
                    };
                    if entry != told {
                        told.clone_from(&entry);
                        reply(Kind::Entry(entry)).await?;
                    }
                    for id in games {
                        if let Some(game) = self.read(move |it| result_for(it, token, id)).await? {
                            reply(Kind::Game(game)).await?;
                        }
                    }
                }
            }
        }
    }
}

fn entrant<T>(request: &Request<T>) -> Result<Caller> {
    let caller = Caller::of(request)?;
    match caller.role {
        Role::Entrant => Ok(caller),
        _ => Err(Error::Denied(
            "a dialled-in brain plays under its token's name, so this takes an entrant token"
                .into(),
        )),
    }
}

#[tonic::async_trait]
impl DialInService for Services {
    type DialInStream = Stream<v1::DialInResponse>;
    type AnswerCallStream = Stream<v1::AnswerCallResponse>;

    async fn dial_in(
        &self,
        request: Request<Streaming<v1::DialInRequest>>,
    ) -> Reply<Self::DialInStream> {
        let (caller, services) = (entrant(&request)?, self.clone());
        let messages = request.into_inner();
        self.stream(caller.clone(), |replies| {
            services.attend(caller, messages, replies)
        })
    }

    async fn answer_call(
        &self,
        request: Request<Streaming<v1::AnswerCallRequest>>,
    ) -> Reply<Self::AnswerCallStream> {
        let (caller, calls) = (entrant(&request)?, self.writer()?.calls.clone());
        self.stream(caller, |replies| {
            calls.answer(request.into_inner(), replies)
        })
    }

    async fn get_join_address(
        &self,
        request: Request<v1::GetJoinAddressRequest>,
    ) -> Reply<v1::GetJoinAddressResponse> {
        entrant(&request)?;
        let url = &self.writer()?.join_url;
        Ok(Response::new(v1::GetJoinAddressResponse {
            address: url.address.clone(),
            fingerprint: url.fingerprint.clone(),
        }))
    }
}
