//! Tables of a ladder, and of one brain's rating history.

use std::io::{self, Write};

use matchfarm_proto::v1::{ListRatingsRequest, Rating};

use super::progress::spec_text;
use crate::output::{Cell, Column, Rows};
use crate::real_names::{RealNames, brain_cell};

/// Writes the answer to `request` into the table that `open` makes for its columns.
pub fn write<W: Write>(
    open: impl FnOnce(Vec<Column>) -> Rows<W>,
    request: &ListRatingsRequest,
    ratings: &[Rating],
) -> io::Result<u64> {
    write_with(open, request, ratings, &RealNames::default())
}

/// Like [`write()`], with a column of real names if a ladder has any of these pseudonyms.
#[doc(hidden)]
pub fn write_with<W: Write>(
    open: impl FnOnce(Vec<Column>) -> Rows<W>,
    request: &ListRatingsRequest,
    ratings: &[Rating],
    names: &RealNames,
) -> io::Result<u64> {
    let game_column = Column::from("game").shown_if(request.game.is_none());
    match request.history_of {
        Some(_) => write_history(open, game_column, ratings),
        None => write_ladder(open, game_column, ratings, names),
    }
}

fn game_cell(rating: &Rating) -> Cell {
    Cell::from(&rating.game).shown_as(spec_text(&rating.game))
}

fn rating_cells(rating: &Rating) -> [Cell; 3] {
    let rounded = |number: f64| Cell::decimal(number, 1).shown_as(format_args!("{number:.0}"));
    [
        rounded(rating.rating),
        rounded(rating.deviation),
        rating.games.into(),
    ]
}

fn write_ladder<W: Write>(
    open: impl FnOnce(Vec<Column>) -> Rows<W>,
    game_column: Column,
    ratings: &[Rating],
    names: &RealNames,
) -> io::Result<u64> {
    let columns = ["rank", "brain", "rating", "deviation", "games"].map(Column::from);
    let has_real_names = ratings.iter().any(|it| names.of(&it.brain).is_some());
    let added = has_real_names.then(|| Column::from("real_name").shown_if(false));
    let mut rows = open(
        [game_column]
            .into_iter()
            .chain(columns)
            .chain(added)
            .collect(),
    );
    for ladder in ratings.chunk_by(|a, b| a.game == b.game) {
        for (rank, rating) in (1u64..).zip(ladder) {
            let real_name = names.of(&rating.brain);
            let who = [
                game_cell(rating),
                rank.into(),
                brain_cell(&rating.brain, real_name),
            ];
            let added = has_real_names.then(|| real_name.into());
            rows.push(who.into_iter().chain(rating_cells(rating)).chain(added))?;
        }
    }
    rows.finish()
}

fn write_history<W: Write>(
    open: impl FnOnce(Vec<Column>) -> Rows<W>,
    game_column: Column,
    ratings: &[Rating],
) -> io::Result<u64> {
    let columns = [
        game_column,
        Column::from("brain").shown_if(false),
        Column::titled("tournament_id", "tournament"),
        Column::titled("tournament", "name"),
        Column::titled("finished_at", "finished"),
        "rating".into(),
        "deviation".into(),
        "games".into(),
    ];
    let mut rows = open(columns.into());
    for rating in ratings {
        let when = [
            game_cell(rating),
            (&rating.brain).into(),
            rating.tournament_id.into(),
            (&rating.tournament_name).into(),
            Cell::moment(rating.at_ms),
        ];
        rows.push(when.into_iter().chain(rating_cells(rating)))?;
    }
    rows.finish()
}
