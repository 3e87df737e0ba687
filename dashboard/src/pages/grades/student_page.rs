//! What a student's page of feedback says.

use std::time::Duration;

use matchfarm_client::output::safe_text;
use matchfarm_client::report::grades::{Grades, percent, pseudonym};
use matchfarm_core::input::units::size_text;
use matchfarm_core::rules::game::Side;
use matchfarm_proto::TournamentState;
use matchfarm_proto::v1::{Grade, GradedGames, Incident, Standing, StoredGame};
use maud::{Markup, html};

use crate::pages::replay;
use crate::widgets::game_titles::game_title;
use crate::widgets::layout::Page;
use crate::widgets::numbers::{count, number, ordinal, score, signed};
use crate::widgets::referee::names;
use crate::widgets::tables::scrolling;

/// A game that has been redacted for the brain at `place`.
pub(super) struct OwnGame {
    pub stored: StoredGame,
    /// A seat of a referee game, or the index of a board game's side.
    pub place: usize,
}

fn log(title: &str, text: &str) -> Markup {
    html! {
        @if !text.trim().is_empty() {
            details.feedback-log open { summary { (title) } pre tabindex="0" { (safe_text(text.trim_end())) } }
        }
    }
}

impl OwnGame {
    fn title(&self) -> String {
        let mut others = replay::brains(&self.stored);
        others.remove(self.place);
        match &others[..] {
            [] => format!("Game {}", self.stored.id),
            others => format!("Game {} against {}", self.stored.id, names(others)),
        }
    }

    fn incident(&self) -> Option<&Incident> {
        self.stored.played.as_ref()?.incidents.iter().find(|it| {
            let seat = it.seat.map(|seat| seat as usize);
            seat.or(it.side().map(Side::index)) == Some(self.place)
        })
    }

    /// A replay expects to be alone on its page, so each has a frame.
    fn replay(&self) -> anyhow::Result<Markup> {
        let page = replay::bare(&self.stored)?
            .script("framed.js")
            .style("feedback.css");
        Ok(
            html! { iframe.feedback-replay title=(self.title()) srcdoc=(page.render_alone("").0) {} },
        )
    }

    fn forfeit(&self) -> anyhow::Result<Markup> {
        let played = self.stored.played.as_ref();
        let has_begun = played.is_some_and(|it| {
            let record = it.referee_game.as_ref();
            !it.moves.is_empty() || record.is_some_and(|it| !it.answers.is_empty())
        });
        Ok(html! {
            @if let Some(incident) = self.incident() {
                p.notice.bad { (self.title()) ": " span.cause { (safe_text(&incident.message)) } }
                (log("Your brain's standard error", &incident.stderr))
                (log("Its last lines: > to it, < from it", &incident.dialogue))
            }
            @if has_begun { details { summary { "Replay" } (self.replay()?) } }
        })
    }
}

fn fact(name: &str, value: impl maud::Render) -> Markup {
    html! { div { dt { (name) } dd { (value) } } }
}

fn place(grades: &Grades, standing: &Standing) -> Markup {
    let has_opponents = grades.progress.seats != Some(1);
    html! {
        dl.feedback-facts {
            (fact("Place", format!("{} of {}", ordinal(standing.rank), grades.field_size)))
            @if has_opponents {
                (fact("Points", score(standing.points)))
                (fact("Won, drawn, lost", format!("{}, {}, {}", standing.wins, standing.draws, standing.losses)))
            }
            @if let Some(mean) = standing.mean_score.filter(|_| grades.progress.seats.is_some()) { (fact("Mean score", score(mean))) }
            @if let Some(elo) = standing.elo { (fact("Elo", signed(elo))) }
            (fact("Forfeits", number(standing.forfeits)))
        }
    }
}

fn baselines(grades: &Grades, grade: &Grade) -> Markup {
    let table = html! {
        table {
            thead { tr {
                th { "Baseline" } th.number { "Share" } th.number { "Needed" }
                th.number { "Won" } th.number { "Drawn" } th.number { "Lost" }
            } }
            tbody { @for (baseline, record) in grades.baselines.iter().zip(&grade.records) { tr {
                th scope="row" { bdi { (baseline.brain) } }
                td.number { (record.share().map_or("never met".to_owned(), percent)) }
                td.number { (percent(baseline.pass)) }
                @for games in [record.wins, record.draws, record.losses] { td.number { (number(games)) } }
            } } }
        }
    };
    html! {
        @if !grade.records.is_empty() {
            section.card {
                h2 { "Against the baselines" }
                (scrolling("Against the baselines", table))
                p.muted {
                    "The share counts a draw as half a win."
                    @if grades.progress.seats > Some(2) { " To win here is to finish above the baseline." }
                }
            }
        }
    }
}

fn effort(games: &GradedGames) -> Markup {
    let time = |us: u64| format!("{:.1?}", Duration::from_micros(us));
    html! {
        section.card {
            h2 { "Time and memory" }
            dl.feedback-facts {
                (fact("Moves", format!("{} in {}", number(games.moves), count(games.games, "game"))))
                @if let Some(mean) = games.thinking_us.checked_div(games.moves) {
                    (fact("Mean time a move", time(mean)))
                    (fact("Longest move", time(games.longest_move_us)))
                }
                (fact("CPU time a game", games.cpu_us.checked_div(games.metered_games).map_or("not measured".to_owned(), time)))
                (fact("Most memory", games.peak_memory.map_or("not measured".to_owned(), size_text)))
            }
        }
    }
}

pub(super) fn verdict(grade: &Grade) -> Markup {
    html! {
        @match grade.passed {
            Some(true) => span.badge.good { "passed" },
            Some(false) => span.badge.bad { "not passed" },
            None => {}
        }
        @if grade.late { " " span.badge.warn { "late" } }
    }
}

/// `forfeits` has an example for each of the grade's reasons, in their order.
pub(super) fn render(
    grades: &Grades,
    grade: &Grade,
    forfeits: &[OwnGame],
    losses: &[OwnGame],
) -> anyhow::Result<Page> {
    let progress = &grades.progress;
    let body = html! {
        h1 { bdi { (grade.student) } " " (verdict(grade)) }
        p.muted {
            bdi { (progress.name) } " · " (game_title(&progress.game))
            @if let Some(id) = &grade.id { " · ID " bdi { (id) } }
            @if let Some(name) = pseudonym(grade).or(Some(&grade.brain).filter(|&it| *it != grade.student)) {
                " · as " bdi { (name) }
            }
        }
        @if !progress.state().is_some_and(TournamentState::has_ended) {
            p.notice.warn { "The tournament has not ended, so these results may change." }
        }
        @if !grade.remark.is_empty() { p.notice.cause { (grade.remark) "." } }
        @if let Some(cause) = &grade.upload_cause {
            p.notice.bad { "Your newest upload: " span.cause { (safe_text(cause)) } }
        }
        @if let Some(standing) = &grade.standing { section.card { h2 { "Result" } (place(grades, standing)) } }
        (baselines(grades, grade))
        @if let Some(games) = grade.games.as_ref().filter(|it| it.games > 0) {
            (effort(games))
            section.card {
                h2 { "Forfeits" }
                @if forfeits.is_empty() { p { "Your brain forfeited no game." } }
                @for (kind, example) in games.forfeits.iter().zip(forfeits) {
                    h3 { (kind.reason) ": " (count(kind.count, "game")) }
                    (example.forfeit()?)
                }
            }
            section.card {
                h2 { @if progress.seats == Some(1) { "Your lowest score" } @else { "Some losses" } }
                @if losses.is_empty() {
                    p { "Your brain lost no game" @if !forfeits.is_empty() { " but by forfeit" } "." }
                }
                @for (number, loss) in losses.iter().enumerate() {
                    details open[number == 0] { summary { (loss.title()) } (loss.replay()?) }
                }
            }
        }
    };
    let title = format!("{} in {}", grade.student, progress.name);
    Ok(Page::new(title, body)
        .style("results.css")
        .style("feedback.css"))
}
