//! Stored games as records and JSON, and their results as text.

use matchfarm_core::records::{
    Archived, ArchivedRefereeGame, Format, RefereeRecord, Settings, WriteError,
};
use matchfarm_core::referee::details::GameDetails;
use matchfarm_core::rules::game::Winner;
use matchfarm_proto::required;
use matchfarm_proto::v1::{RefereeGame, StoredGame};
use serde_json::Value;

/// A stored game of either kind, as an export writes it.
#[doc(hidden)]
pub enum Exported {
    Board(Archived, GameDetails),
    Referee(ArchivedRefereeGame),
}

impl TryFrom<StoredGame> for Exported {
    type Error = anyhow::Error;

    fn try_from(mut stored: StoredGame) -> anyhow::Result<Self> {
        stored.redact_for_record();
        let Some(is_withheld) = referee_game(&stored).map(|game| game.withheld) else {
            let details = required(stored.played.as_ref(), "played game")?.details();
            return Ok(Self::Board(stored.try_into()?, details));
        };
        Ok(Self::Referee(ArchivedRefereeGame {
            scale_factor: stored.played.as_ref().and_then(|it| it.scale_factor),
            usage: stored.played.iter().flat_map(|it| it.usages()).collect(),
            record: RefereeRecord {
                game: stored.game,
                brains: stored.brains,
                played: required(stored.played, "played game")?.try_into()?,
                finished_at_ms: Some(stored.finished_at_ms).filter(|&ms| ms != 0),
            },
            id: stored.id,
            tournament: stored.tournament_name,
            key: required(stored.key, "key")?.into(),
            worker: stored.worker,
            time_controls: stored.time_controls,
            is_withheld,
        }))
    }
}

impl Exported {
    /// See [`Format::write_in_full`].
    pub fn write(
        &self,
        format: Format,
        settings: Option<&Settings>,
        with_rules: bool,
    ) -> Result<String, WriteError> {
        match self {
            Self::Board(game, details) => format.write_in_full(game, details, settings, with_rules),
            Self::Referee(game) => game.write(format, settings, with_rules),
        }
    }

    /// See [`Archived::file_name`].
    pub fn file_name(&self, place: u64, format: Format) -> String {
        match self {
            Self::Board(game, _) => game.file_name(place, format),
            Self::Referee(game) => game.file_name(place, format),
        }
    }
}

/// `None` for a board game.
#[doc(hidden)]
pub fn referee_game(stored: &StoredGame) -> Option<&RefereeGame> {
    stored.played.as_ref()?.referee_game.as_deref()
}

/// A game in the JSON lines format. It fails only if the message is incomplete.
pub fn json_line(stored: &StoredGame) -> anyhow::Result<Value> {
    let mut line = match Exported::try_from(stored.clone())? {
        Exported::Board(game, details) => game.to_json_in_full(&details),
        Exported::Referee(game) => game.to_json(),
    };
    if !stored.versions.is_empty() {
        line["versions"] = stored.versions.clone().into();
    }
    for brain in [&stored.first, &stored.second] {
        if let Some(options) = stored.tuned.get(brain) {
            line["tuned"][brain] = Value::from_iter(Vec::from(options.clone()));
        }
    }
    Ok(line)
}

/// A result as a score sheet has it, the first side's points first.
pub fn score_text(winner: Option<&str>) -> &'static str {
    match winner.map(str::parse) {
        Some(Ok(Winner::First)) => "1-0",
        Some(Ok(Winner::Second)) => "0-1",
        Some(_) => "½-½",
        None => "0-0",
    }
}

/// A referee's score or figure, in few digits whatever its size.
#[doc(hidden)]
pub fn figure_text(figure: f64) -> String {
    if figure != 0.0 && !(1e-3..1e15).contains(&figure.abs()) {
        return format!("{figure:.3e}");
    }
    let text = format!("{:.4}", figure + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
