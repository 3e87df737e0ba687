//! The ladder: the ratings that carry over from one tournament to the next.

use matchfarm_core::input::suggest;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::DEFAULT_LADDER;
use matchfarm_proto::v1::{Ladder, ListRatingsRequest, Rating};
use maud::{Markup, html};
use serde::Deserialize;

use crate::error::{PageError, PageResult};
use crate::http::input::Query;
use crate::links::{self, Links, with_query};
use crate::reads::Reads;
use crate::visitor::Visitor;
use crate::widgets::game_titles::title_among;
use crate::widgets::layout::Page;
use crate::widgets::numbers::number;
use crate::widgets::rating_bars::Scale;
use crate::widgets::tables::{Paging, scrolling};

const PAGE: usize = 100;
/// The half-width of a 95% interval, in standard deviations.
const Z_95: f64 = 1.96;

#[derive(Deserialize)]
pub(crate) struct Choice {
    ladder: Option<String>,
    game: Option<String>,
    page: Option<u32>,
}

/// Half the width of a rating's 95% interval.
pub(crate) fn margin(rating: &Rating) -> f64 {
    Z_95 * rating.deviation
}

/// A ladder's title: its game, followed by its name unless that is the default.
pub(crate) fn title(name: &str, game: &str) -> String {
    match name {
        DEFAULT_LADDER => game.to_owned(),
        _ => format!("{game} ({name})"),
    }
}

pub(crate) async fn page(
    reads: Reads,
    Query(choice): Query<Choice>,
    visitor: Visitor,
) -> PageResult<Markup> {
    // A rules file's spec is not parsed, because that would compile the file. Our links already
    // give it in canonical form.
    let canonical = |spec: &str| match games::stored::digest_in(spec) {
        Some(_) => Ok(spec.to_owned()),
        None => games::parse(spec).map(|game| game.spec()),
    };
    let game = choice.game.as_deref().map(canonical).transpose();
    let game = game.map_err(PageError::bad_request)?;
    let mut ladders = reads.ladders().await?;
    if let Some(name) = &choice.ladder {
        let mut names: Vec<&str> = ladders.iter().map(|ladder| &*ladder.name).collect();
        names.push(DEFAULT_LADDER);
        names.sort_unstable();
        names.dedup();
        if !names.contains(&name.as_str()) {
            let hint = suggest::hint(name, &names);
            let message = format!("no ladder is called {name:?}; {hint}");
            return Err(PageError::not_found(message));
        }
    }
    let fits = |ladder: &&Ladder| {
        game.as_ref().is_none_or(|game| *game == ladder.game)
            && (choice.ladder.as_ref()).is_none_or(|name| *name == ladder.name)
    };
    let chosen = ladders.iter().filter(fits);
    let chosen = chosen.min_by_key(|it| it.name != DEFAULT_LADDER).cloned();
    ladders.sort_by(|one, other| (&one.game, &one.name).cmp(&(&other.game, &other.name)));
    let content = match &chosen {
        None => {
            html! { p.empty { "No ratings here yet. They come when a rated tournament finishes." } }
        }
        Some(ladder) => {
            let request = ListRatingsRequest {
                game: Some(ladder.game.clone()),
                ladder: Some(ladder.name.clone()),
                history_of: None,
            };
            let ratings = reads.ratings(request).await?;
            let names = reads.real_names(None).await?;
            table(
                ladder,
                &ratings,
                choice.page.unwrap_or(1),
                Links::WithRealNames(&names),
            )
        }
    };
    let body = html! {
        h1 { "Ladder" }
        @if !ladders.is_empty() {
            nav.tabs aria-label="Games and ladders" { @for ladder in &ladders {
                @let is_here = chosen.as_ref() == Some(ladder);
                a href=(links::ladder(&ladder.name, &ladder.game)) aria-current=[is_here.then_some("page")] {
                    (title(&ladder.name, &title_among(&ladder.game, ladders.iter().map(|it| &*it.game))))
                }
            } }
        }
        section.card { (content) }
    };
    Ok(Page::of_results("Ladder", body).render(&visitor))
}

fn table(ladder: &Ladder, ratings: &[Rating], page: u32, shown: Links) -> Markup {
    let paging = Paging::new(page, PAGE, ratings.len());
    let rows = &ratings[paging.range()];
    let newcomer = matchfarm_core::tournament::ratings::ladder::Rating::default().rating;
    let scale = Scale::new(newcomer, rows.iter().map(|row| (row.rating, margin(row))));
    let table = html! {
        table.standings {
            thead { tr {
                th.number { "#" } th { "Brain" } th.number { "Rating" } th.chart { "95% interval" }
                th.number.minor { "Games" } th.minor { "Last rated in" }
            } }
            tbody { @for (place, row) in paging.range().zip(rows) { tr {
                td.number.rank { (place + 1) }
                th scope="row" { (shown.brain(&row.brain)) }
                td.number.points { (format!("{:.0}", row.rating)) span.margin { (format!(" ±{:.0}", margin(row))) } }
                td.chart { (scale.interval(row.rating, margin(row))) }
                td.number.minor { (number(row.games)) }
                td.minor { a.name href=[(!row.tournament_removed).then(|| links::tournament(row.tournament_id))] { bdi { (row.tournament_name) } } }
            } } }
        }
    };
    let here = links::ladder(&ladder.name, &ladder.game);
    html! {
        (scrolling("Ladder", table))
        (paging.pager("Places", |page| with_query(&here, [("page", page)])))
        p.caption {
            "A newcomer starts at " (newcomer) ", the upright line. "
            a href="/help/ratings#the-ladder" { "How ratings are made" }
        }
    }
}
