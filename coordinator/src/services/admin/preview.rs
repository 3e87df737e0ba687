//! A dry run: a tournament's first draw, made without storing anything.

use matchfarm_core::extras::Extras;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::v1;

use crate::entries::enrolment::Enrolment;
use crate::error::Result;
use crate::store::{Entrant, LoadedTournament, Store, TournamentHeader};
use crate::views::{self, FarmStatus, Warnings};
use crate::{ladder, pseudonyms};

/// A larger draw is previewed without its list of matches.
const PREVIEWED_ENCOUNTERS: usize = 100_000;
const PREVIEWED_LINEUPS: u64 = 10_000;

/// Who plays whom, where the encounters of two brains cannot say so.
fn lineups(loaded: &LoadedTournament) -> Vec<v1::Lineup> {
    let competition = &loaded.competition;
    let counts = competition.tables().map(|it| u64::from(it.match_count()));
    if competition.seats() == 2 || counts.sum::<u64>() > PREVIEWED_LINEUPS {
        return Vec::new();
    }
    let mut lineups = Vec::new();
    for (index, table) in (0..).zip(competition.tables()) {
        for number in 0..table.match_count() {
            let brains = table.entrants(number).into_iter();
            lineups.push(v1::Lineup {
                table: index,
                brains: brains.map(|it| loaded.name(it).to_owned()).collect(),
                games: competition.games_due(table.key.match_key(number)),
            });
        }
    }
    lineups
}

pub(super) fn preview(
    store: &Store,
    farm: &FarmStatus,
    (mut definition, extras, enrolment): (Tournament, Extras, Enrolment),
    origin: v1::Origin,
) -> Result<v1::PreviewTournamentResponse> {
    let pseudonym_warning =
        pseudonyms::preview_warning(&definition, &extras, &origin, |it| enrolment.holds(it));
    let mut entrants: Vec<Entrant> = definition.brains.drain(..).map(Entrant::from).collect();
    ladder::copy_ratings(store, &definition, &origin, &mut entrants)?;
    let mut competition = LoadedTournament::competition_so_far(&definition, &extras, &entrants)?;
    for table in competition.next_tables() {
        competition.add_table(table);
    }
    let games_total = competition
        .games_total()
        .filter(|_| !extras.uploads.are_awaited);
    let header = TournamentHeader {
        extras,
        games_total,
        ..TournamentHeader::unstored(definition, farm.now_ms)
    };
    let loaded = LoadedTournament {
        header,
        entrants,
        competition,
    };
    let keys = loaded.competition.tables().map(|table| table.key);
    let mut tables: Vec<_> = keys.filter_map(|key| views::table(&loaded, key)).collect();
    let encounters: usize = tables.iter().map(|table| table.encounters.len()).sum();
    if encounters > PREVIEWED_ENCOUNTERS {
        tables.iter_mut().for_each(|table| table.encounters.clear());
    }
    let mut warnings = Warnings {
        whole: origin.warnings,
        public: Vec::new(),
    };
    warnings.whole.extend(pseudonym_warning);
    warnings.extend(loaded.competition.notes());
    let tuning = (loaded.header.tune()).map(|tune| views::tuning::message(&tune, &tune.start()));
    Ok(v1::PreviewTournamentResponse {
        standings: Some(views::standings(&loaded, farm, tuning, warnings)),
        tables,
        enrolment: enrolment.message(),
        seating: loaded.competition.schedule_summary(),
        lineups: lineups(&loaded),
        knows_extras: true,
    })
}
