//! The standings table, with a chart of each rating's interval.

use std::collections::BTreeSet;

use matchfarm_client::report::standings::{Standings, UNCONFINED, WITHDRAWN, all_marks, marks};
use matchfarm_core::input::spec::Spec;
use matchfarm_proto::TournamentState;
use matchfarm_proto::v1::Standing;
use maud::{Markup, html};

use super::TournamentView;
use crate::links::Section;
use crate::widgets::numbers::{decimal, number, places_for, signed};
use crate::widgets::rating_bars::Scale;
use crate::widgets::tables::{Paging, scrolling};

pub(super) const PAGE: usize = 100;

fn rating(row: &Standing) -> Option<(f64, f64)> {
    let rating = row.elo.zip(row.elo_error);
    rating.filter(|(elo, error)| elo.is_finite() && error.is_finite())
}

pub(super) fn games(row: &Standing) -> u64 {
    row.wins + row.draws + row.losses
}

/// A column of means over a referee game's results.
struct Means<'a> {
    title: &'a str,
    /// One for each row.
    values: Vec<Option<f64>>,
    places: usize,
    /// It orders the table.
    is_decisive: bool,
}

impl<'a> Means<'a> {
    fn new(title: &'a str, rows: &[Standing], value: impl Fn(&Standing) -> Option<f64>) -> Self {
        let values: Vec<Option<f64>> = rows.iter().map(value).collect();
        Self {
            title,
            places: places_for(values.iter().flatten().copied()),
            values,
            is_decisive: false,
        }
    }

    fn heading(&self) -> Markup {
        html! { th.number.minor[!self.is_decisive] { bdi { (self.title) } } }
    }

    fn cell(&self, row: usize) -> Markup {
        html! {
            td.number.points[self.is_decisive].minor[!self.is_decisive] {
                @if let Some(value) = self.values[row] { (decimal(value, self.places)) }
            }
        }
    }
}

/// Whether a narrow screen leaves the mark out.
fn is_minor(mark: &str) -> bool {
    ![WITHDRAWN, UNCONFINED].contains(&mark)
}

impl TournamentView<'_> {
    fn ranks_by_score(&self) -> bool {
        let format = Spec::parse(&self.summary.progress.format).ok();
        let chosen = format.and_then(|mut format| format.text("rank_by"));
        chosen.map_or(!self.has_opponents(), |key| key == "score")
    }

    /// The mean score, the mean rank, and each of the referee's own figures.
    fn means<'a>(&self, rows: &'a [Standing]) -> Vec<Means<'a>> {
        if self.summary.seats().is_none() {
            return Vec::new();
        }
        let mut columns = vec![Means {
            is_decisive: self.ranks_by_score(),
            ..Means::new("Mean score", rows, |row| row.mean_score)
        }];
        if self.has_opponents() {
            columns.push(Means::new("Mean rank", rows, |row| row.mean_rank));
        }
        let names: BTreeSet<&String> = rows.iter().flat_map(|row| row.stats.keys()).collect();
        let stat = |name: &'a String| Means::new(name, rows, |row| row.stats.get(name).copied());
        columns.extend(names.into_iter().map(stat));
        columns
    }

    pub(super) fn standings(&self, standings: &Standings, page: u32) -> Markup {
        let paging = Paging::new(page, PAGE, standings.rows.len());
        let rows = &standings.shown_rows()[paging.range()];
        let anchor = standings.rows.iter().find(|row| row.anchored);
        let scale = Scale::new(
            anchor.and_then(|row| row.elo).unwrap_or(0.0),
            rows.iter().filter_map(rating),
        );
        let has_forfeits = rows.iter().any(|row| row.forfeits > 0);
        let has_byes = rows.iter().any(|row| row.byes > 0);
        let has_elo = rows.iter().any(|row| rating(row).is_some());
        let is_finished = self.summary.progress.state() == Some(TournamentState::Finished);
        let (means, by_score) = (self.means(rows), self.ranks_by_score());
        let has_scored = |row: &Standing| row.points > 0.0 || (by_score && games(row) > 0);
        let table = html! {
            table.standings {
                thead { tr {
                    th.number { "#" } th { "Brain" }
                    @if self.has_opponents() {
                        th.number.minor[by_score] { "Points" }
                        th.number.minor { "Won" } th.number.minor { "Drawn" } th.number.minor { "Lost" }
                    } @else {
                        th.number { "Games" }
                    }
                    @if has_forfeits { th.number.minor { "Forfeits" } }
                    @if has_byes { th.number.minor { "Byes" } }
                    @for column in &means { (column.heading()) }
                    @if has_elo { th.number { "Elo" } th.chart { "95% interval" } }
                } }
                tbody { @for (index, row) in rows.iter().enumerate() {
                    tr.withdrawn[row.withdrawn].champion[is_finished && row.rank == 1 && has_scored(row)] data-key=(row.brain) {
                        td.number.rank { (row.rank) }
                        th scope="row" {
                            @if row.version > 0 { (self.entrant_link(row)) } @else { (self.links.brain(&row.brain)) }
                            @for mark in marks(row) { " " span.badge.minor[is_minor(mark)] { (mark) } }
                        }
                        @if self.has_opponents() {
                            td.number.points[!by_score].minor[by_score] { (self.points(row.points)) }
                            @for games in [row.wins, row.draws, row.losses] { td.number.minor { (number(games)) } }
                        } @else {
                            td.number { (number(games(row))) }
                        }
                        @if has_forfeits { td.number.minor.bad[row.forfeits > 0] { (number(row.forfeits)) } }
                        @if has_byes { td.number.minor { (row.byes) } }
                        @for column in &means { (column.cell(index)) }
                        @if let Some((elo, error)) = rating(row) {
                            td.number { @if anchor.is_some() { (decimal(elo, 0)) } @else { (signed(elo)) } span.margin { " ±" (format!("{error:.0}")) } }
                            td.chart { (scale.interval(elo, error)) }
                        } @else if has_elo {
                            td {} td {}
                        }
                    }
                } }
            }
        };
        let is_used = |name: &str| rows.iter().flat_map(marks).any(|mark| mark == name);
        html! {
            section.card #standings {
                h2 { "Standings" }
                @for warning in &standings.warnings { p.notice.warn.cause { (warning) } }
                @if rows.is_empty() { p.empty { "No brain has entered yet." } } @else { (scrolling("Standings", table)) }
                (paging.pager("Places", |page| self.link(Section::Standings { page })))
                @if self.has_many_seats() {
                    p.caption {
                        "A game's points are the share of the other seats that a brain finished above. "
                        "A win is a sole first place, and a draw is a shared one."
                    }
                }
                @if rows.iter().any(|row| !row.stats.is_empty()) {
                    p.caption.minor { "The referee's own figures are means over the games that have them." }
                }
                @for (name, meaning) in all_marks().filter(|(name, _)| is_used(name)) {
                    p.caption.minor[is_minor(name)] { b { (name) } ": " (meaning) }
                }
            }
        }
    }
}
