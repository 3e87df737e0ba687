//! Checks on a submitted tournament. The CLI makes most of them first, with line numbers, but any
//! gRPC client may submit one.

pub(crate) mod commits;
pub(crate) mod league;

use std::collections::{HashMap, HashSet};

use matchfarm_core::brains::brain::{Brain, Program, Source, is_inner_path};
use matchfarm_core::brains::referee_package::RefereePackage;
use matchfarm_core::brains::{builtin, protocols};
use matchfarm_core::coursework::Coursework;
use matchfarm_core::input::units::size_text;
use matchfarm_core::limits::{
    MAX_BRAINS, MAX_FILES, MAX_GAMES, MAX_LEVEL, MAX_NAME, MAX_PLIES, MAX_UPLOAD,
};
use matchfarm_core::rules::capabilities::RefereeSource;
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::{Openings, Tournament, formats};

use crate::data::files::Files;
use crate::endpoint::Endpoint;
use crate::error::{Error, Result, ensure};
use crate::store::{Entrant, LoadedTournament};

const MOST_UPLOADS_TRIED: usize = 1024;

/// Refuses an empty, overlong or unprintable name. `what` completes "the name of …".
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    let why = if name.trim().is_empty() {
        "is empty".to_owned()
    } else if name.chars().count() > MAX_NAME {
        format!("is longer than {MAX_NAME} characters")
    } else if name.contains(char::is_control) {
        format!("holds a control character: {name:?}")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("the name of {what} {why}")))
}

/// Cleans a name that a brain or worker chose, so that it passes [`check_name`] even with a suffix.
pub(crate) fn tidy_name(name: &str) -> Option<String> {
    let printable = name.chars().map(|c| if c.is_control() { ' ' } else { c });
    let name: String = printable.take(MAX_NAME / 2).collect();
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}

pub(crate) fn check_level(level: i32) -> Result<()> {
    ensure((-MAX_LEVEL..=MAX_LEVEL).contains(&level), || {
        format!("level must be from -{MAX_LEVEL} to {MAX_LEVEL}")
    })
}

/// Checks everything but the files, and spells the specs canonically.
pub(crate) fn admit(mut tournament: Tournament) -> Result<Tournament> {
    let count = tournament.brains.len();
    ensure(count <= MAX_BRAINS, || {
        format!("{count} brains are past the limit of {MAX_BRAINS}")
    })?;
    check_name("the tournament", &tournament.name)?;
    check_name("the ladder", &tournament.ladder)?;
    ensure(tournament.priority >= 1, || "priority counts from 1")?;
    ensure(
        matches!(tournament.games, None | Some(1..=MAX_GAMES)),
        || format!("games must be from 1 to {MAX_GAMES}"),
    )?;
    if let Openings::Random { plies } = tournament.openings {
        ensure(plies <= MAX_PLIES, || {
            format!("an opening has at most {MAX_PLIES} plies")
        })?;
    }
    let game = games::parse(&tournament.conditions.game).map_err(Error::invalid)?;
    tournament.conditions.game = game.spec();
    if game.referee().is_some() {
        let has_openings = tournament.openings != Openings::None || tournament.conditions.swap2;
        ensure(
            !has_openings,
            || "a referee sets up each game from its seed, so it takes no openings",
        )?;
    }
    tournament.format = formats::canonical(&tournament.format).map_err(Error::invalid)?;
    let brains = std::mem::take(&mut tournament.brains).into_iter();
    let brains = brains.map(|brain| admit_brain(brain, &*game, &tournament));
    tournament.brains = brains.collect::<Result<_>>()?;
    referee_program(&*game)?;
    check_field(&tournament.brains, game.seats())?;
    let brains = tournament.brains.iter().cloned();
    let mut entrants: Vec<Entrant> = brains.map(Entrant::from).collect();
    // The format of an open tournament must suit some number of uploads.
    let mut room = if tournament.entrants.is_some() {
        MOST_UPLOADS_TRIED
    } else {
        0
    };
    while let Err(error) = LoadedTournament::new_competition(&tournament, &entrants) {
        room = room.checked_sub(1).ok_or(error)?;
        entrants.push(Brain::new("", Source::Broken(String::new())).into());
    }
    Ok(tournament)
}

/// Checks that the brains' names differ, and that any who may meet in a game of this many seats can be
/// connected at the same time.
pub(crate) fn check_field(brains: &[Brain], seats: usize) -> Result<()> {
    let (mut names, mut endpoints) = (HashSet::new(), HashMap::new());
    for brain in brains {
        ensure(names.insert(&brain.name), || {
            format!("two brains are named {:?}", brain.name)
        })?;
        let Some(remote) = brain.listener() else {
            continue;
        };
        let (count, capacity) = (endpoints.entry(Endpoint::of(remote))).or_insert((0, usize::MAX));
        let own = if remote.reconnect { remote.capacity } else { 1 };
        (*count, *capacity) = (*count + 1, (own as usize).min(*capacity));
        let needed = seats.min(*count);
        ensure(needed <= *capacity, || {
            let (address, count) = (&remote.address, *count);
            let count = if count == 2 {
                "two".into()
            } else {
                count.to_string()
            };
            format!("{count} brains are at {address}, which needs a capacity of {needed} or more")
        })?;
    }
    Ok(())
}

/// The digest of the game's referee, if that is a program that an admin supplied.
pub(crate) fn stored_referee(game: &dyn Game) -> Option<&str> {
    match &game.referee()?.source {
        RefereeSource::Program(digest) | RefereeSource::CodinGame(digest) => Some(digest),
        _ => None,
    }
}

/// The program of the game's stored referee, if it has one. It is an error if that cannot be run.
pub(crate) fn referee_program(game: &dyn Game) -> Result<Option<Program>> {
    let Some(digest) = stored_referee(game) else {
        return Ok(None);
    };
    let package = RefereePackage::by_digest(digest).ok_or_else(|| {
        Error::Invalid(format!(
            "only imported games name the referee {digest}, and the farm does not have its program"
        ))
    })?;
    check_program(&package.program).map_err(|why| Error::Invalid(format!("the referee: {why}")))?;
    Ok(Some(package.program))
}

/// Checks that the files of the referee that `spec` names, if any, have been uploaded.
pub(crate) fn check_referee_files(spec: &str, files: &Files) -> Result<()> {
    let game = games::parse(spec).map_err(Error::invalid)?;
    for file in referee_program(&*game)?.into_iter().flat_map(|it| it.files) {
        ensure(files.holds(&file.digest)?, || {
            let (path, name) = (&file.path, game.name());
            format!(
                "the referee's file {path} has not been uploaded, or has been removed; give the \
                 referee as {name}:file=PATH"
            )
        })?;
    }
    Ok(())
}

pub(crate) fn admit_brain(
    mut brain: Brain,
    game: &dyn Game,
    tournament: &Tournament,
) -> Result<Brain> {
    check_name("a brain", &brain.name)?;
    let checked = match &mut brain.source {
        Source::Builtin(spec) => builtin::canonical(spec)
            .map(|canonical| *spec = canonical)
            .map_err(Error::invalid),
        Source::Program(program) => check_program(program),
        Source::Remote(remote) => ensure(remote.capacity >= 1, || "capacity counts from 1"),
        Source::Broken(_) => Ok(()),
    };
    let has_openings = tournament.openings != Openings::None;
    checked
        .and_then(|()| ensure(brain.threads >= 1, || "threads count from 1"))
        .map_err(|error| Error::Invalid(format!("brain {:?}: {error}", brain.name)))?;
    protocols::admit(&brain, game, &tournament.conditions, has_openings).map_err(Error::Invalid)?;
    Ok(brain)
}

fn check_program(Program { files, .. }: &Program) -> Result<()> {
    ensure(files.len() <= MAX_FILES, || {
        format!("it has more than {MAX_FILES} files")
    })?;
    let size = files
        .iter()
        .fold(0u64, |sum, file| sum.saturating_add(file.size));
    ensure(size <= MAX_UPLOAD, || {
        format!("its files are past {}", size_text(MAX_UPLOAD))
    })?;
    files.iter().try_for_each(|file| {
        ensure(is_inner_path(&file.path), || {
            format!("{:?} leads out of its folder", file.path)
        })
    })
}

/// Checks that the harnesses and packages can be given to the brains that come later.
pub(crate) fn check_course_files(course: &Coursework, files: &Files) -> Result<()> {
    let mut modules = course.harnesses.iter().map(|harness| &harness.module);
    ensure(
        modules.all(|it| is_inner_path(it)),
        || "a harness's module leads out of its folder",
    )?;
    course.files().try_for_each(|file| {
        let path = &file.path;
        ensure(is_inner_path(path), || {
            format!("{path:?} leads out of its folder")
        })?;
        ensure(files.holds(&file.digest)?, || {
            format!("the course's file {path} has not been uploaded")
        })
    })
}

/// Checks that a brain's files have been uploaded.
pub(crate) fn check_files(brain: &Brain, files: &Files) -> Result<()> {
    brain.files().iter().try_for_each(|file| {
        ensure(files.holds(&file.digest)?, || {
            let (path, name) = (&file.path, &brain.name);
            format!("the file {path} of brain {name:?} has not been uploaded")
        })
    })
}
