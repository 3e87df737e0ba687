//! What an open tournament asks of its settings and of the uploads for it.

use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, Program, Source};
use matchfarm_core::extras::Extras;
use matchfarm_core::input::units::moment_text;
use matchfarm_core::referee::Conditions;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::{Entrants, Tournament, formats};
use matchfarm_proto::{TournamentState, v1};

use super::dial_in;
use crate::admission::admit_brain;
use crate::error::{Error, Result, ensure};
use crate::store::{Store, TournamentHeader};

/// Checks `open` and `deadline`, and keeps the entrants' settings for the uploads to come.
pub(crate) fn admit(tournament: &mut Tournament, extras: &mut Extras) -> Result<()> {
    let format = formats::canonical(&tournament.format).map_err(Error::invalid)?;
    extras.check_open(&format).map_err(Error::invalid)?;
    if extras.open {
        extras.uploads.are_awaited = !formats::is_league(&format);
        let entrants = tournament.entrants.get_or_insert_default();
        entrants.threads = entrants.threads.max(1);
        extras.uploads.entrants = entrants.clone();
        // Settings that no upload could meet are refused now, and not upload by upload.
        let game = games::parse(&tournament.conditions.game).map_err(Error::invalid)?;
        if let Some(protocol) = extras.uploads.protocol {
            let mut any = Brain {
                protocol,
                ..Brain::new("entrants", Source::Program(Program::default()))
            };
            apply_settings(&mut any, &extras.uploads.entrants);
            admit_brain(any, &*game, tournament)?;
        }
    }
    Ok(())
}

pub(crate) fn ensure_open(header: &TournamentHeader) -> Result<()> {
    ensure(header.extras.open, || {
        format!(
            "tournament {} takes no uploads, since it was not opened to entrants",
            header.id
        )
    })
}

/// Finds the tournament that an upload names. A finished one still keeps late uploads.
pub(crate) fn find_for_upload(store: &Store, text: &str) -> Result<TournamentHeader> {
    let header = store.find_tournament(text)?;
    ensure_open(&header)?;
    ensure(header.state != TournamentState::Stopped, || {
        format!(
            "{} was stopped, and takes no more uploads",
            header.definition.name
        )
    })?;
    Ok(header)
}

/// Whether an upload that is on time can still become one of its brains.
pub(crate) fn admits_brains(header: &TournamentHeader) -> bool {
    let is_league = header.is_league();
    header.extras.open
        && !header.state.has_ended()
        && (is_league || header.extras.uploads.are_awaited)
}

/// Whether it is an open tournament whose field was fixed when its deadline passed.
pub(crate) fn has_begun_at_deadline(header: &TournamentHeader) -> bool {
    header.extras.open && !header.is_league() && !header.extras.uploads.are_awaited
}

pub(super) fn apply_settings(brain: &mut Brain, settings: &Entrants) {
    brain.options.clone_from(&settings.options);
    brain.time = settings.time;
    brain.threads = settings.threads;
    brain.requires.clone_from(&settings.requires);
    brain.restart |= settings.restart;
}

/// An upload with the organiser's settings, harness and packages, as it is checked and as it plays.
pub(crate) fn playing_brain(header: &TournamentHeader, mut brain: Brain) -> Brain {
    apply_settings(&mut brain, &header.extras.uploads.entrants);
    header.extras.coursework.assign(&mut brain);
    brain
}

/// The tournament's conditions, without those that serve spectators.
pub(crate) fn check_conditions(header: &TournamentHeader) -> Conditions {
    Conditions {
        pace: Duration::ZERO,
        log_dialogue: false,
        ..header.definition.conditions.clone()
    }
}

/// Gives an upload the tournament's protocol. Returns a warning for each choice that it overrides.
pub(crate) fn impose(header: &TournamentHeader, brain: &mut Brain, game: &str) -> Vec<String> {
    let (name, own_game) = (&header.definition.name, &header.definition.conditions.game);
    let mut warnings = Vec::new();
    if !game.is_empty() && game != own_game {
        warnings.push(format!(
            "{name} plays {own_game}, so this was checked at that and not at {game:.100}"
        ));
    }
    if let Some(protocol) = header
        .extras
        .uploads
        .protocol
        .filter(|it| *it != brain.protocol)
    {
        let own = std::mem::replace(&mut brain.protocol, protocol);
        warnings.push(format!(
            "brains speak {protocol} in {name}, so this was checked with that and not with {own}"
        ));
    }
    warnings
}

/// For an upload for a bare game: a warning for each open tournament that will not take it. One of
/// another game is not named if the entrant has uploaded there.
pub(crate) fn left_out_warnings(
    store: &Store,
    earlier: &[v1::Entry],
    game: &str,
) -> Result<Vec<String>> {
    let is_missed = |header: &&TournamentHeader| {
        let has_upload = earlier.iter().any(|it| it.tournament_id == Some(header.id));
        admits_brains(header) && (!has_upload || header.definition.conditions.game == game)
    };
    let warning = |header: &TournamentHeader| {
        let (id, name) = (header.id, &header.definition.name);
        format!(
            "This upload is left out of the open tournament {name}, which plays {} and takes only \
             uploads that are made for it. Upload at /entry?tournament={id}.",
            header.definition.conditions.game
        )
    };
    Ok(store
        .open_headers()?
        .iter()
        .filter(is_missed)
        .map(warning)
        .collect())
}

/// A warning if a deadline that is being set has passed.
pub(crate) fn past_warning(deadline_ms: i64, now_ms: i64) -> Option<String> {
    // The word `now` was read a moment ago, and needs no warning.
    const JUST_NOW_MS: i64 = 5000;
    (deadline_ms < now_ms - JUST_NOW_MS).then(|| {
        format!(
            "{} has passed already, so uploads that came after it are late",
            moment_text(deadline_ms)
        )
    })
}

/// A warning if a new deadline can let no more brains in.
pub(crate) fn closed_warning(header: &TournamentHeader) -> Option<String> {
    if admits_brains(header) {
        return None;
    }
    let (id, definition) = (header.id, &header.definition);
    let mut warning = format!(
        "tournament {id} takes no more brains, so this changes only which uploads are marked late"
    );
    if has_begun_at_deadline(header) {
        let games = definition.games.map(|it| format!(" --games {it}"));
        warning += &format!(
            "; `matchfarm uploads` saves an upload, and `matchfarm replace` puts it in the place of \
             one that played; `matchfarm final {id} --format {}{}` plays the tournament again, \
             with the entrants who had no brain in it",
            definition.format,
            games.unwrap_or_default()
        );
    }
    Some(warning)
}

/// For a final: a warning for each reason why an upload that is on time may be missing from it.
pub(crate) fn final_warnings(
    store: &Store,
    header: &TournamentHeader,
    now_ms: i64,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let waiting = store.awaited_checks(header.id)? + store.entries_due(header.id)?.len() as u64;
    if waiting > 0 {
        warnings.push(format!(
            "the final lacks uploads that were on time and are still to be checked or entered \
             ({waiting} in all); stop it, and start it again when /entries shows that they are done"
        ));
    }
    let last = store.last_extension(header.id)?;
    let ends = [
        ("the deadline", header.extras.deadline),
        ("an extension", last),
    ];
    let ahead = ends
        .into_iter()
        .find_map(|(what, end)| Some((what, end.filter(|&it| it > now_ms)?)));
    if let Some((what, end)) = ahead.filter(|_| header.state != TournamentState::Stopped) {
        warnings.push(format!(
            "{what} allows uploads until {}, and those that are still to come will not play in \
             this final",
            moment_text(end)
        ));
    }
    Ok(warnings)
}

/// `token` is the entrant who asks, and `None` for an admin.
pub(crate) fn describe(
    store: &Store,
    header: TournamentHeader,
    token: Option<u64>,
) -> Result<v1::OpenTournament> {
    let mut extensions = store.extensions(header.id)?;
    extensions.retain(|it| token.is_none_or(|token| token == it.token_id));
    let brain = token.map(|token| store.enrolled_name(token, header.id));
    let (uploads, conditions) = (&header.extras.uploads, &header.definition.conditions);
    Ok(v1::OpenTournament {
        id: header.id,
        game: conditions.game.clone(),
        state: header.state.to_string(),
        protocol: uploads.protocol.map(|it| it.to_string()),
        time: uploads.entrants.time.unwrap_or(conditions.time).to_string(),
        memory: conditions.memory,
        deadline_ms: header.extras.deadline,
        extensions,
        module: (header.extras.coursework.for_entrants()).map(|it| it.module.clone()),
        packages: (header.extras.coursework.packages.iter())
            .flat_map(|it| it.pins())
            .collect(),
        refuses_dial_in: dial_in::refusal(&header.extras).map(Into::into),
        admits_brains: admits_brains(&header),
        brain: brain.transpose()?.flatten(),
        name: header.definition.name,
        format: header.definition.format,
    })
}
