//! Listing games one page at a time, so that an export needs neither a long transaction nor much
//! memory.

use std::collections::VecDeque;

use matchfarm_core::input::suggest;
use matchfarm_core::key::GameKey;
use matchfarm_core::pseudonyms::is_pseudonym;
use matchfarm_core::referee::played::Reason;
use matchfarm_proto::v1;
use prost::Message;
use strum::VariantNames;

use super::masking::Masker;
use crate::access::{Caller, Role};
use crate::error::{Error, Result};
use crate::store::{GameFilter, ResultFilter, Store, TournamentHeader, TournamentId};

const PAGE_BYTES: usize = 512 << 10;
/// The most games in a page that is in the order of storing.
const PAGE_GAMES: u32 = 200;

/// What to send besides the moves.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Detail {
    pub dialogues: bool,
    /// These two are parts of a referee's game.
    pub answers: bool,
    pub frames: bool,
    pub logs: Logs,
}

impl Detail {
    pub(crate) fn everything(logs: Logs) -> Self {
        Self {
            dialogues: true,
            answers: true,
            frames: true,
            logs,
        }
    }
}

/// Whose dialogues and standard error a reader may see. Only one who may see everyone's gets the
/// secrets of a referee's game.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Logs {
    Everyones,
    /// Only those of the brains that this token uploaded.
    Own(u64),
    Nobodys,
}

impl From<&Caller> for Logs {
    fn from(caller: &Caller) -> Self {
        match caller.role {
            Role::Admin => Self::Everyones,
            Role::Entrant => Self::Own(caller.token),
            Role::Worker | Role::Viewer => Self::Nobodys,
        }
    }
}

pub(super) fn complete(
    store: &Store,
    mut game: v1::StoredGame,
    detail: Detail,
    has_incidents: bool,
    masker: &mut Masker,
) -> Result<v1::StoredGame> {
    for name in [&game.first, &game.second].into_iter().chain(&game.brains) {
        game.has_pseudonyms |= is_pseudonym(name) && store.real_name(name)?.is_some();
    }
    let played = game.played.get_or_insert_default();
    if has_incidents || played.reason().is_some_and(Reason::is_forfeit) {
        played.incidents = store.incidents(game.id)?;
    }
    let is_admin = matches!(detail.logs, Logs::Everyones);
    let record = played.referee_game.as_mut();
    if let Some(record) = record.filter(|it| is_admin || !it.secret) {
        if detail.answers {
            record.answers = store.answers(game.id)?;
        }
        if detail.frames {
            record.frames = store.frames(game.id)?;
        }
    }
    let has_logs = detail.dialogues || !played.incidents.is_empty();
    let own = match detail.logs {
        Logs::Own(token) if has_logs => store.own_places(token, game.id)?,
        _ => Vec::new(),
    };
    if detail.dialogues && (is_admin || !own.is_empty()) {
        played.dialogues = store.dialogues(game.id)?;
    }
    if !is_admin {
        game.redact_except(|place| own.contains(&place));
    }
    masker.apply(store, &mut game)?;
    Ok(game)
}

pub(crate) fn game(store: &Store, id: u64, detail: Detail) -> Result<v1::StoredGame> {
    complete(store, store.game(id)?, detail, true, &mut Masker::default())
}

pub(crate) struct GameSearch {
    tournaments: VecDeque<TournamentHeader>,
    filter: GameFilter,
    detail: Detail,
    after: Option<GameKey>,
    /// The id of the last game sent, if games are listed as they were stored.
    stored_after: Option<u64>,
    to_skip: u64,
    to_send: u64,
}

fn result_filter(word: &str, has_brain: bool) -> Result<ResultFilter> {
    let filter = match word.to_lowercase().as_str() {
        "win" => ResultFilter::Win,
        "loss" => ResultFilter::Loss,
        other => {
            let hint = suggest::hint(word, &["first", "second", "draw", "win", "loss"]);
            let winner = other
                .parse()
                .map_err(|_| Error::Invalid(format!("{word:?} is no result; {hint}")))?;
            return Ok(ResultFilter::Winner(winner));
        }
    };
    has_brain
        .then_some(filter)
        .ok_or_else(|| Error::Invalid(format!("the result {word:?} needs a brain to be seen from")))
}

fn reason_filter(word: &str) -> Result<Reason> {
    word.parse().map_err(|_| {
        let hint = suggest::hint(word, Reason::VARIANTS);
        Error::Invalid(format!("{word:?} is no reason; {hint}"))
    })
}

pub(super) fn require_brain(store: &Store, name: &str, only: Option<TournamentId>) -> Result<()> {
    if store.has_brain(name, only)? {
        return Ok(());
    }
    let names = store.brain_names(only)?;
    let hint = suggest::hint(name, &names.iter().map(String::as_str).collect::<Vec<_>>());
    Err(Error::NotFound(format!(
        "there is no brain {name:?}; {hint}"
    )))
}

/// Converts a request's filter, and refuses names and words that can match nothing. `only` limits
/// the brains' names to one tournament.
pub(super) fn game_filter(
    store: &Store,
    request: v1::GameFilter,
    only: Option<TournamentId>,
) -> Result<GameFilter> {
    for name in request.brain.iter().chain(&request.opponent) {
        require_brain(store, name, only)?;
    }
    if let Some(worker) = &request.worker {
        store.find_worker(worker)?;
    }
    let has_brain = request.brain.is_some();
    let result = request.result.map(|word| result_filter(&word, has_brain));
    Ok(GameFilter {
        result: result.transpose()?,
        reason: request.reason.as_deref().map(reason_filter).transpose()?,
        brain: request.brain,
        opponent: request.opponent,
        worker: request.worker,
        only_incidents: request.incidents,
    })
}

impl GameSearch {
    pub(crate) fn begin(store: &Store, request: v1::ListGamesRequest, logs: Logs) -> Result<Self> {
        let selects = request.filter.is_some() || request.offset > 0 || request.limit.is_some();
        if request.stored_after.is_some() && (selects || request.all_tournaments) {
            let why = "stored_after takes one tournament, and no filter, offset or limit";
            return Err(Error::Invalid(why.to_owned()));
        }
        let (tournaments, only) = if request.all_tournaments {
            (store.archive_headers()?.into_iter().rev().collect(), None)
        } else {
            let header = store.find_tournament(&request.tournament)?;
            let id = header.id;
            (VecDeque::from([header]), Some(id))
        };
        Ok(Self {
            tournaments,
            detail: Detail {
                dialogues: request.dialogues,
                frames: !request.without_frames,
                ..Detail::everything(logs)
            },
            after: None,
            stored_after: request.stored_after,
            to_skip: request.offset,
            to_send: request.limit.unwrap_or(u64::MAX),
            filter: game_filter(store, request.filter.unwrap_or_default(), only)?,
        })
    }

    /// The next games. Empty once there are no more.
    pub(crate) fn next_page(&mut self, store: &Store) -> Result<Vec<v1::StoredGame>> {
        let (mut page, mut bytes) = (Vec::new(), 0);
        let masker = &mut Masker::default();
        if let (Some(after), Some(header)) = (self.stored_after, self.tournaments.front()) {
            for id in store.games_after(header.id, after, PAGE_GAMES)? {
                let game = complete(store, store.game(id)?, self.detail, false, masker)?;
                bytes += game.encoded_len();
                page.push(game);
                self.stored_after = Some(id);
                if bytes >= PAGE_BYTES {
                    break;
                }
            }
            return Ok(page);
        }
        while let Some(header) = self.tournaments.front().filter(|_| self.to_send > 0) {
            store.find_games(header, &self.filter, self.after, |game| {
                self.after = game.key.map(Into::into);
                if self.to_skip > 0 {
                    self.to_skip -= 1;
                    return Ok(true);
                }
                let game = complete(store, game, self.detail, self.filter.only_incidents, masker)?;
                bytes += game.encoded_len();
                page.push(game);
                self.to_send -= 1;
                Ok(bytes < PAGE_BYTES && self.to_send > 0)
            })?;
            if bytes >= PAGE_BYTES {
                break;
            }
            self.tournaments.pop_front();
            self.after = None;
        }
        Ok(page)
    }
}
