//! The replay of a referee game: its frames, each seat's answers, and the result.

use std::collections::BTreeSet;
use std::time::Duration;

use matchfarm_core::input::units::size_text;
use matchfarm_core::referee::played::Reason;
use matchfarm_proto::v1::{RefereeGame, StoredGame};
use maud::{Markup, html};

use super::controls::{chosen_step, controls};
use super::turns::Turns;
use crate::links::Links;
use crate::widgets::numbers::{number, score};
use crate::widgets::referee;
use crate::widgets::tables::scrolling;

/// The list shows this many turns at a time, so that the page of a long game stays quick.
const LISTED_TURNS: usize = 100;

pub(super) struct RefereeReplay<'a> {
    pub stored: &'a StoredGame,
    pub game: &'a RefereeGame,
    pub reason: Option<Reason>,
    pub links: Links<'a>,
}

impl RefereeReplay<'_> {
    pub(super) fn render(&self, ply: Option<usize>) -> anyhow::Result<Markup> {
        let turns = Turns::new(self.game);
        let replay = if self.game.withheld {
            html! { p.notice { "The replay is secret until the tournament ends, because other games get the same seed." } }
        } else if turns.last() == 0 && !turns.has_frames() {
            html! { p.notice { "There is nothing to replay: this game has no answers and no frames." } }
        } else {
            let ply = chosen_step(self.stored, ply, turns.last(), "turn")?;
            html! { (self.replay(&turns, ply)) (turns.data()?) }
        };
        Ok(html! { (replay) (self.results()) })
    }

    fn result(&self) -> String {
        referee::result(&self.stored.brains, &self.game.seats, self.reason)
    }

    fn replay(&self, turns: &Turns, ply: usize) -> Markup {
        html! {
            div.referee-game.frameless[!turns.has_frames()] data-replay data-ply=(ply) {
                div.referee-controls {
                    (controls(ply, turns.last(), "turn"))
                    // `replay.js` must produce the same text.
                    p.game-status role="status" {
                        @if ply == 0 { "Start" } @else { "Turn " (ply) " of " (turns.last()) }
                    }
                }
                @if turns.has_frames() { (turns.frame(ply)) }
                div.referee-side {
                    (self.seats(turns, ply))
                    (turn_list(turns, ply))
                }
            }
        }
    }

    fn seats(&self, turns: &Turns, ply: usize) -> Markup {
        html! {
            div.seats { @for (seat, brain) in self.stored.brains.iter().enumerate() {
                @let heading = referee::seat_heading(seat, self.links.brain(brain), &self.game.seats);
                (referee::seat(heading, turns.list[ply].answers.iter().find(|it| it.seat == seat)))
            } }
        }
    }

    /// The time of each answer that a seat gave.
    fn times(&self, seat: usize) -> Vec<Duration> {
        let answers = self.game.answers.iter();
        let own = answers.filter(|it| it.seat as usize == seat && it.fault.is_none());
        own.map(|it| Duration::from_micros(it.took_us)).collect()
    }

    fn results(&self) -> Markup {
        let (stored, seats) = (self.stored, &self.game.seats);
        let mut rows: Vec<_> = stored.brains.iter().zip(seats).enumerate().collect();
        rows.sort_by_key(|(_, (_, result))| result.rank);
        let stats: BTreeSet<&String> = seats.iter().flat_map(|it| it.stats.keys()).collect();
        let has_teams = seats.iter().any(|it| it.team.is_some());
        let has_forfeits = seats.iter().any(|it| it.forfeit.is_some());
        let has_answers = !self.game.answers.is_empty();
        let usage = Vec::from_iter(stored.played.iter().flat_map(|it| it.usages()));
        let table = html! {
            table {
                thead { tr {
                    th.number { "#" } th { "Brain" } th.number { "Seat" }
                    @if has_teams { th.number { "Team" } }
                    th.number { "Score" }
                    @if has_forfeits { th { "Forfeit" } }
                    @for name in &stats { th.number { bdi { (name) } } }
                    @if has_answers { th.number { "Answers" } th.number { "Time in all" } th.number { "Longest" } }
                    @if !usage.is_empty() { th.number { "CPU time" } th.number { "Memory" } }
                } }
                tbody { @for (seat, (brain, result)) in rows { tr {
                    td.number.rank { (result.rank) }
                    th scope="row" { (self.links.brain(brain)) }
                    td.number { (seat + 1) }
                    @if has_teams { td.number { @if let Some(team) = result.team { (u64::from(team) + 1) } } }
                    td.number.points { (score(result.score)) }
                    @if has_forfeits { td.bad { (result.forfeit.as_deref().unwrap_or_default()) } }
                    @for name in &stats { td.number { @if let Some(&value) = result.stats.get(*name) { (score(value)) } } }
                    @if has_answers {
                        @let times = self.times(seat);
                        @let total = times.iter().copied().fold(Duration::ZERO, Duration::saturating_add);
                        td.number { (number(times.len() as u64)) }
                        @for time in [Some(&total), times.iter().max()] {
                            td.number { @if let Some(time) = time.filter(|it| !it.is_zero()) { (format!("{time:.1?}")) } }
                        }
                    }
                    @if let Some(usage) = usage.get(seat) {
                        td.number { @if let Some(it) = usage { (format!("{:.1?}", it.cpu)) } }
                        td.number { @if let Some(it) = usage { (size_text(it.peak_memory)) } }
                    }
                } } }
            }
        };
        html! {
            section.card #result {
                div.heading {
                    h2 { (self.result()) }
                    @if self.links.is_served() && !self.game.withheld {
                        div.actions { a.button href={ "/games/" (stored.id) "/export/jsonl" } download { "JSONL" } }
                    }
                }
                (scrolling("Result", table))
            }
        }
    }
}

/// The turns around the one that is `shown`. `replay.js` must produce the same markup.
fn turn_list(turns: &Turns, shown: usize) -> Markup {
    let first = shown - shown % LISTED_TURNS;
    // One more at each end leads to the neighbouring part of the list.
    let listed = first.saturating_sub(1)..=turns.last().min(first + LISTED_TURNS);
    html! {
        nav.moves.turns aria-label="Turns" data-size=(LISTED_TURNS) {
            @for number in listed {
                a href={ "?ply=" (number) } rel="nofollow" aria-current=[(number == shown).then_some("step")] {
                    i { @if number == 0 { "Start" } @else { (number) } }
                    @for answer in &turns.list[number].answers {
                        b { (answer.seat + 1) } bdi { (format!("{:.40}", answer.text)) }
                    }
                }
            }
        }
    }
}
