//! Each student's place, and whether they passed the baselines.

use std::collections::HashMap;

use matchfarm_core::input::list::named;
use matchfarm_core::tournament::competition::Results;
use matchfarm_proto::{TournamentState, v1};

use super::{FarmStatus, class, graded_games, progress_of, standings};
use crate::error::Result;
use crate::store::{LoadedTournament, Store};

/// So that 3 points of 5 reach a pass mark of 0.6, however either was rounded.
const ROUNDING: f64 = 1e-9;

fn record_against(results: &[Results], baseline: u32) -> v1::Score {
    let mut score = v1::Score::default();
    for results in results.iter().filter(|it| it.opponent == baseline) {
        score.wins += results.wins;
        score.draws += results.draws;
        score.losses += results.losses;
        score.forfeits += results.forfeits;
    }
    score
}

/// A student passes by reaching every pass mark, and fails by missing one. Also gives the reason,
/// unless they passed.
fn verdict(baselines: &[v1::Baseline], records: &[v1::Score]) -> (Option<bool>, String) {
    let (mut missed, mut unmet) = (Vec::new(), Vec::new());
    for (baseline, record) in baselines.iter().zip(records) {
        match record.share() {
            None => unmet.push(&*baseline.brain),
            Some(share) if share < baseline.pass - ROUNDING => missed.push(&*baseline.brain),
            Some(_) => {}
        }
    }
    if !missed.is_empty() {
        let missed = missed.join(", ");
        (Some(false), format!("below the pass mark against {missed}"))
    } else if !unmet.is_empty() {
        (None, format!("never met {}", unmet.join(", ")))
    } else {
        ((!baselines.is_empty()).then_some(true), String::new())
    }
}

fn warnings(loaded: &LoadedTournament, sheet: &v1::GetGradesResponse) -> Vec<String> {
    let mut warnings = Vec::new();
    let (id, state) = (loaded.header.id, loaded.header.state);
    if !state.has_ended() {
        warnings.push(format!(
            "tournament {id} is {state}, so these grades may change"
        ));
    } else if state == TournamentState::Stopped && loaded.competition.games_wanted() > 0 {
        warnings.push(format!(
            "tournament {id} was stopped with games still to play"
        ));
    }
    let is_unconfined = |it: &&v1::Grade| it.standing.as_ref().is_some_and(|it| it.unconfined);
    let unconfined = Vec::from_iter(
        sheet
            .grades
            .iter()
            .filter(is_unconfined)
            .map(|it| &it.student),
    );
    if !unconfined.is_empty() {
        warnings.push(format!(
            "{} dialled in, and so played with no sandbox and no limit on cores or memory",
            named("student", &unconfined)
        ));
    }
    if sheet.baselines.is_empty() {
        let warning = "no brain is a baseline, so nobody passes or fails; `pass = 0.6` in a \
                       [[brain]] makes it one";
        warnings.push(warning.to_owned());
    }
    warnings
}

pub(crate) fn grades(
    store: &Store,
    farm: &FarmStatus,
    request: &v1::GetGradesRequest,
) -> Result<v1::GetGradesResponse> {
    let loaded = store.load(store.find_tournament(&request.tournament)?)?;
    let rows = standings::overall_rows(&loaded);
    let row_of: HashMap<&str, &v1::Standing> = rows.iter().map(|it| (&*it.brain, it)).collect();
    let mut sheet = v1::GetGradesResponse {
        progress: Some(progress_of(&loaded, farm)),
        field_size: rows.len() as u32,
        ..v1::GetGradesResponse::default()
    };
    let mut baselines = Vec::new();
    for (number, name) in class::current_brains(&loaded) {
        let pass = loaded.header.extras.of_brain(name).pass;
        let Some((pass, row)) = pass.zip(row_of.get(name)) else {
            continue;
        };
        if row.withdrawn {
            let warning = format!("the baseline {name} has withdrawn, so its pass mark is ignored");
            sheet.warnings.push(warning);
            continue;
        }
        if row.forfeits > 0 {
            sheet.warnings.push(format!(
                "the baseline {name} forfeited {} of its games, which count for the students; \
                 `matchfarm incidents {}` says why",
                row.forfeits, loaded.header.id
            ));
        }
        let brain = name.to_owned();
        baselines.push(number);
        sheet.baselines.push(v1::Baseline { brain, pass });
    }
    let students = class::students(store, &loaded, &mut sheet.warnings)?;
    let is_wanted = |grade: &v1::Grade| request.games_of.iter().all(|it| *it == grade.brain);
    let wanted = students
        .iter()
        .filter(|(_, grade)| request.with_games && is_wanted(grade));
    let wanted = wanted.filter_map(|(number, _)| *number);
    let games = graded_games::summaries(store, &loaded, wanted, &baselines)?;
    for (number, mut grade) in students {
        let row = number.and_then(|number| row_of.get(loaded.name(number)));
        if let Some((number, &row)) = number.zip(row) {
            let results = store.results_of(&loaded, number)?;
            let record = |&baseline: &u32| record_against(&results, baseline);
            grade.records = baselines.iter().map(record).collect();
            (grade.passed, grade.remark) = match row.withdrawn {
                true => (None, "withdrawn".to_owned()),
                false => verdict(&sheet.baselines, &grade.records),
            };
            grade.standing = Some(row.clone());
            grade.games = games.get(&number).cloned();
        }
        sheet.grades.push(grade);
    }
    (sheet.grades).sort_by_key(|it| it.standing.as_ref().map_or(u32::MAX, |it| it.rank));
    sheet.warnings.extend(warnings(&loaded, &sheet));
    Ok(sheet)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pass_mark_must_be_reached_and_an_unmet_one_decides_nothing() {
        let baselines = [("easy", 0.6), ("hard", 0.1)].map(|(brain, pass)| v1::Baseline {
            brain: brain.into(),
            pass,
        });
        let score = |[wins, draws, losses]: [u64; 3]| v1::Score {
            wins,
            draws,
            losses,
            forfeits: 0,
        };
        for (records, passed, remark) in [
            ([[2, 2, 1], [0, 1, 4]], Some(true), ""),
            ([[5, 0, 0], [0, 0, 5]], Some(false), "against hard"),
            ([[2, 1, 2], [0, 0, 0]], Some(false), "against easy"),
            ([[5, 0, 0], [0, 0, 0]], None, "never met hard"),
        ] {
            let found = verdict(&baselines, &records.map(score));
            assert_eq!(found.0, passed, "{records:?}");
            assert!(found.1.ends_with(remark), "{found:?}");
        }
        assert_eq!(verdict(&[], &[]).0, None);
    }
}
