//! Which tournament or game a dialled-in brain is for, and where it may play.

use std::collections::BTreeSet;
use std::path::Path;

use matchfarm_core::brains::referee_package::RefereePackage;
use matchfarm_core::extras::Extras;
use matchfarm_core::input::list::named;
use matchfarm_core::rules::games;
use matchfarm_proto::{TournamentState, v1};

use super::open;
use crate::error::{Error, Result, ensure};
use crate::store::{Store, StoredEntry, TournamentHeader};

pub(crate) struct Target {
    /// The game's spec.
    pub game: String,
    pub open: Option<TournamentHeader>,
}

/// Why a tournament takes no dialled-in brains. The text follows the tournament's name.
pub(crate) fn refusal(extras: &Extras) -> Option<&'static str> {
    (!extras.takes_dial_in()).then_some(match extras.dial_in {
        Some(_) => "takes only uploads, by its organiser's choice",
        None => "takes only uploads, since they run under its organiser's harness",
    })
}

/// The entries that a tournament with `entrants = true` takes, and a warning for each dialled-in
/// brain that it refuses.
pub(crate) fn entries_for(
    store: &Store,
    game: &str,
    extras: &Extras,
) -> Result<(Vec<StoredEntry>, Vec<String>)> {
    let current = store.current_entries(game)?;
    let Some(why) = refusal(extras) else {
        return Ok((current, Vec::new()));
    };
    let uploads = store.current_uploads(game)?;
    let warning = |entry: &StoredEntry| {
        let outcome = match uploads.iter().any(|it| it.token == entry.token) {
            true => "plays with an earlier upload",
            false => "is left out",
        };
        let name = &entry.brain.name;
        format!("{name} {outcome}: its latest brain dialled in, and this tournament {why}")
    };
    let dialled_in = current.iter().filter(|it| it.brain.dial_in().is_some());
    let warnings = dialled_in.map(warning).collect();
    Ok((uploads, warnings))
}

fn game_of(header: &TournamentHeader) -> &str {
    &header.definition.conditions.game
}

/// A game as people know it: a stored referee or rules file by its title, and any other by its spec.
pub(crate) fn title(spec: &str) -> String {
    let game = games::parse(spec).ok();
    let title = game.as_ref().and_then(|game| game.file_title());
    title.unwrap_or(spec).to_owned()
}

fn is_exactly(typed: &str, spec: &str) -> bool {
    games::parse(typed).is_ok_and(|game| game.spec() == spec)
}

/// Whether `typed` names the game of `spec`, and has no option that differs. A referee or rules file
/// goes by its title or its file's name, since the entrant's machine must not run it to learn more.
fn describes(typed: &str, spec: &str) -> bool {
    let Ok(game) = games::parse(spec) else {
        return false;
    };
    let (mut name, options) = typed.split_once(':').unwrap_or((typed, ""));
    let seats = format!("seats={}", game.seats());
    for option in options.split(',').filter(|it| !it.is_empty()) {
        match option.strip_prefix("file=") {
            Some(file) => name = file,
            None if option == seats || spec.split([':', ',']).any(|it| it == option) => {}
            None => return false,
        }
    }
    let stem = Path::new(name).file_stem().and_then(|it| it.to_str());
    let package = RefereePackage::of_spec(spec).map(|it| it.title);
    let names = [Some(game.name()), game.file_title(), package.as_deref()];
    let is_typed = |known: &str| stem.is_some_and(|stem| stem.eq_ignore_ascii_case(known));
    names.into_iter().flatten().any(is_typed)
}

/// Keeps those that meet `condition`, unless none does.
fn prefer(headers: &mut Vec<TournamentHeader>, condition: impl Fn(&TournamentHeader) -> bool) {
    if headers.iter().any(&condition) {
        headers.retain(condition);
    }
}

fn plays(typed: &str, header: &TournamentHeader) -> bool {
    is_exactly(typed, game_of(header)) || describes(typed, game_of(header))
}

fn open_tournament(store: &Store, typed: &str) -> Result<Option<TournamentHeader>> {
    let mut headers = store.open_headers()?;
    headers.retain(|it| !it.state.has_ended() && plays(typed, it));
    prefer(&mut headers, |it| refusal(&it.extras).is_none());
    prefer(&mut headers, open::admits_brains);
    prefer(&mut headers, |it| is_exactly(typed, game_of(it)));
    ensure(headers.len() <= 1, || {
        let names = headers
            .iter()
            .map(|it| format!("{} ({})", it.id, it.definition.name));
        let names = Vec::from_iter(names).join(", ");
        format!("several open tournaments play {typed}; choose one with --tournament: {names}")
    })?;
    Ok(headers.pop())
}

/// The game, if no open tournament plays it. One in which the entrant is playing comes first.
fn bare_game(store: &Store, token: u64, typed: &str) -> Result<String> {
    let (mut played, mut own) = (BTreeSet::new(), BTreeSet::new());
    use TournamentState::*;
    for state in [Running, Paused, Finished, Stopped] {
        for id in store.tournaments_in(state)? {
            let header = store.header(id)?;
            if plays(typed, &header) {
                if !state.has_ended() && store.enrolled_name(token, id)?.is_some() {
                    own.insert(game_of(&header).to_owned());
                }
                played.insert(game_of(&header).to_owned());
            }
        }
    }
    let specs = match games::parse(typed) {
        Ok(game) if own.is_empty() || own.contains(&game.spec()) => return Ok(game.spec()),
        Err(error) if played.is_empty() => return Err(Error::invalid(error)),
        _ if own.is_empty() => played,
        _ => own,
    };
    match &Vec::from_iter(specs)[..] {
        [only] => Ok(only.clone()),
        specs => Err(Error::Invalid(format!(
            "{typed} may be any of the {}; give --game in full",
            named("game", specs)
        ))),
    }
}

impl Target {
    /// Tournaments may have opened or ended since a broken stream began, but its target stays.
    pub(crate) fn of(store: &Store, token: u64, hello: &v1::DialInHello) -> Result<Self> {
        let entries = store.entries(Some(token), false)?;
        // An upload may be for a tournament that takes no brains that dial in.
        let is_resumed = |it: &v1::Entry| it.dialled_in && Some(it.id) == hello.resumes;
        match entries.into_iter().find(is_resumed) {
            Some(entry) => Ok(Self {
                game: entry.game,
                open: (entry.tournament_id.map(|id| store.header(id))).transpose()?,
            }),
            None => Self::find(store, token, hello.game.trim(), hello.tournament.trim()),
        }
    }

    /// Either text may be empty, but not both.
    fn find(store: &Store, token: u64, typed: &str, tournament: &str) -> Result<Self> {
        ensure(
            !typed.is_empty() || !tournament.is_empty(),
            || "name the game",
        )?;
        let header = match tournament {
            "" => open_tournament(store, typed)?,
            text => Some(open::find_for_upload(store, text)?),
        };
        let Some(header) = header else {
            let game = bare_game(store, token, typed)?;
            return Ok(Self { game, open: None });
        };
        let (name, game) = (&header.definition.name, game_of(&header).to_owned());
        ensure(typed.is_empty() || plays(typed, &header), || {
            format!("{name} plays {}, not {typed}", title(&game))
        })?;
        if let Some(why) = refusal(&header.extras) {
            let advice = format!("upload your brain at /entry?tournament={}", header.id);
            return Err(Error::Invalid(format!("{name} {why}; {advice}")));
        }
        let open = Some(header);
        Ok(Self { game, open })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_describes_a_game_with_any_options_but_an_option_must_agree() {
        for (typed, is_described) in [
            ("gomoku", true),
            ("Gomoku", true),
            ("gomoku:size=9", true),
            ("gomoku:size=15", false),
            ("go", false),
            ("", false),
        ] {
            assert_eq!(describes(typed, "gomoku:size=9"), is_described, "{typed}");
        }
    }
}
