//! Builds the URLs of pages, both on the served dashboard and in an exported site.

mod search;
mod section;

use std::collections::HashMap;

use matchfarm_client::real_names::RealNames;
use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub(crate) use self::search::Search;
pub(crate) use self::section::{Section, StageWindow};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub(crate) const METRICS: &str = "/metrics";

/// Whether `path` is answered with JSON, not with a page.
pub(crate) fn is_api(path: &str) -> bool {
    path.starts_with("/api/")
}

/// The path of a brain's page.
pub(crate) fn brain(name: &str) -> String {
    let encoded = utf8_percent_encode(name, RESERVED);
    match name {
        // Browsers treat these names as relative folders even when they are percent-encoded.
        "" | "." | ".." => format!("/brains?name={encoded}"),
        _ => format!("/brains/{encoded}"),
    }
}

/// Whether a redirect to `path` stays on this site. Browsers read `//host` and `/\host` as URLs of
/// another site.
pub(crate) fn is_own_path(path: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
    path.starts_with('/') && !path.starts_with("//") && path.bytes().all(is_plain)
}

/// Appends the fields of `query` to `path`, leaving out those that are `None`.
pub(crate) fn with_query(path: &str, query: impl serde::Serialize) -> String {
    match serde_urlencoded::to_string(query) {
        Ok(query) if !query.is_empty() => {
            let joint = if path.contains('?') { '&' } else { '?' };
            format!("{path}{joint}{query}")
        }
        _ => path.to_owned(),
    }
}

pub(crate) fn ladder(name: &str, game: &str) -> String {
    with_query("/ladder", [("ladder", name), ("game", game)])
}

pub(crate) fn tournament(id: u64) -> String {
    format!("/tournaments/{id}")
}

/// Identifies the games between two brains in one stage. The names are in alphabetical order.
pub(crate) type Meeting = (u32, [String; 2]);

pub(crate) fn meeting(stage: u32, brains: [&str; 2]) -> Meeting {
    let mut brains = brains.map(str::to_owned);
    brains.sort();
    (stage, brains)
}

/// Makes links for the pages that are both served and exported.
#[derive(Clone, Copy)]
pub(crate) enum Links<'a> {
    Served,
    /// Served, and each pseudonym is followed by its real name, if that is among these.
    WithRealNames(&'a RealNames),
    /// The map gives each meeting's first game, as a page of the list of games and the game's ID.
    Exported(&'a HashMap<Meeting, (u32, u64)>),
}

impl Links<'_> {
    pub(crate) fn is_served(self) -> bool {
        !matches!(self, Links::Exported(_))
    }

    /// A brain's name, linked to its page. An exported site has no such pages.
    pub(crate) fn brain(self, name: &str) -> Markup {
        match self {
            Links::Served => html! { a.name href=(brain(name)) title=(name) { bdi { (name) } } },
            Links::WithRealNames(_) => html! { (Links::Served.brain(name)) (self.real_name(name)) },
            Links::Exported(_) => html! { span.name title=(name) { bdi { (name) } } },
        }
    }

    /// The real name that follows a pseudonym. The markup is empty if the reader may see none.
    pub(crate) fn real_name(self, name: &str) -> Markup {
        let Links::WithRealNames(names) = self else {
            return html! {};
        };
        html! { @if let Some(real) = names.of(name) { " " span.name.real-name title=(real) { bdi { (real) } } } }
    }

    pub(crate) fn game(self, id: u64) -> String {
        match self {
            Links::Served | Links::WithRealNames(_) => format!("/games/{id}"),
            Links::Exported(_) => format!("game-{id}.html"),
        }
    }

    pub(crate) fn section(self, id: u64, section: Section) -> String {
        if !self.is_served() {
            return section.file_name();
        }
        let beyond_first = |page: u32| (page > 1).then_some(page);
        let home = tournament(id);
        match section {
            Section::Standings { page } => with_query(&home, [("page", beyond_first(page))]),
            Section::Stage(stage, window) => {
                let (tables, rows, columns) = (window.tables, window.rows, window.columns);
                let pages = [("tables", tables), ("rows", rows), ("columns", columns)];
                let pages = pages.map(|(name, page)| (name, beyond_first(page)));
                with_query(&format!("{home}/stages/{stage}"), pages)
            }
            Section::Entrant(number) => format!("{home}/entrant?number={number}"),
            Section::Incidents { before } => {
                with_query(&format!("{home}/incidents"), [("before", before)])
            }
        }
    }

    /// The URL of the list of a tournament's games.
    pub(crate) fn games(self, id: u64) -> String {
        match self {
            Links::Served | Links::WithRealNames(_) => format!("/games?tournament={id}"),
            Links::Exported(_) => games_file(1),
        }
    }

    /// The URL of the games between two brains in a stage. `None` if an exported site has no such
    /// game.
    pub(crate) fn meeting(self, id: u64, stage: u32, brains: [&str; 2]) -> Option<String> {
        if let Links::Exported(meetings) = self {
            let &(page, game) = meetings.get(&meeting(stage, brains))?;
            return Some(format!("{}#game-{game}", games_file(page)));
        }
        let search = Search {
            tournament: Some(id.to_string()),
            stage: Some(stage),
            brain: Some(brains[0].to_owned()),
            opponent: Some(brains[1].to_owned()),
            ..Search::default()
        };
        Some(search.link())
    }
}

/// The file name of one page of an exported site's list of games.
pub(crate) fn games_file(page: u32) -> String {
    format!("games-{page}.html")
}
