//! The standings of a tournament, or of one of its tables.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};

use matchfarm_core::tournament::formats;
use matchfarm_proto::v1::{
    GetStandingsRequest, GetStandingsResponse, HeadToHead, Pondering, Progress, Standing,
};
use matchfarm_proto::{Client, required};
use serde_json::{Value, json};

use super::games::figure_text;
use super::{head_to_head, progress, tuning};
use crate::output::{self, Cell, Column, Format, Rows, print_line, safe_line};
use crate::real_names::brain_cell;

/// The mark of a brain that has been withdrawn.
#[doc(hidden)]
pub const WITHDRAWN: &str = "withdrawn";

/// The marks that a row can carry, and what they mean.
pub const MARKS: [(&str, &str); 5] = [
    (
        "all-wins",
        "a perfect score has no finite Elo; the figure is a cautious estimate",
    ),
    (
        "all-losses",
        "a score of zero has no finite Elo; the figure is a cautious estimate",
    ),
    (
        "unconnected",
        "the rated games do not tie its Elo to the whole field; the figure is a cautious estimate",
    ),
    (
        "by-seed",
        "level with a neighbour on every tie-break, so the seeding decides",
    ),
    (
        WITHDRAWN,
        "it plays no more, and the games of its last stage do not count",
    ),
];

/// The mark of a brain that has dialled in.
#[doc(hidden)]
pub const UNCONFINED: &str = "unconfined";

/// The mark of a league's brain whose rating is pinned.
const ANCHOR: &str = "anchor";

/// [`MARKS`], whose length was released, and the marks that came later.
#[doc(hidden)]
pub fn all_marks() -> impl Iterator<Item = (&'static str, &'static str)> {
    let unconfined = "it played from its entrant's own machine, with no sandbox or limits";
    MARKS.into_iter().chain([
        (UNCONFINED, unconfined),
        (ANCHOR, "its rating is pinned, and sets the scale"),
    ])
}

pub fn marks(row: &Standing) -> impl Iterator<Item = &str> {
    let by_seed = (row.by_seed && has_played(row)).then_some("by-seed");
    let withdrawn = row.withdrawn.then_some(WITHDRAWN);
    let unconfined = row.unconfined.then_some(UNCONFINED);
    let anchor = row.anchored.then_some(ANCHOR);
    let marks = [
        row.elo_mark.as_deref(),
        anchor,
        by_seed,
        withdrawn,
        unconfined,
    ];
    marks.into_iter().flatten()
}

fn has_played(row: &Standing) -> bool {
    row.wins + row.draws + row.losses > 0
}

/// The decimal places that points need. Only with two seats are they all whole or half.
#[doc(hidden)]
pub fn point_places(rows: &[Standing]) -> usize {
    match rows.iter().all(|row| (row.points * 2.0).fract() == 0.0) {
        true => 1,
        false => 3,
    }
}

/// Where the column of marks is, among those that every table has.
const MARKS_COLUMN: usize = 10;

/// The columns of some standings in one format.
struct Layout<'a> {
    format: Format,
    columns: Vec<Column>,
    point_places: usize,
    has_real_names: bool,
    /// They are a league's.
    has_versions: bool,
    /// The referee's figures that have a column each. JSON has them as one object instead.
    stats: BTreeSet<&'a str>,
}

impl<'a> Layout<'a> {
    /// `seats` are those of a referee game. Only its aligned table shows the means.
    fn new(format: Format, rows: &'a [Standing], seats: Option<u32>) -> Self {
        let any = |has: fn(&Standing) -> bool| rows.iter().any(has);
        let (has_elo, has_rivals) = (any(|row| row.elo.is_some()), seats != Some(1));
        let of_rivals = |key| Column::from(key).shown_if(has_rivals);
        let mut columns = vec![
            "rank".into(),
            "brain".into(),
            of_rivals("points"),
            of_rivals("wins"),
            of_rivals("draws"),
            of_rivals("losses"),
            Column::from("forfeits").shown_if(any(|row| row.forfeits > 0)),
            Column::from("byes").shown_if(any(|row| row.byes > 0)),
            Column::from("elo").shown_if(has_elo),
            Column::titled("elo_error", "±95%").shown_if(has_elo),
            Column::titled("marks", ""),
            Column::from("mean_score")
                .shown_if(seats.is_some() && any(|row| row.mean_score.is_some())),
            of_rivals("mean_rank").shown_if(seats.is_some()),
            Column::from("games").shown_if(!has_rivals),
        ];
        let has_versions = any(|row| row.version > 0);
        columns.extend(has_versions.then(|| Column::from("version")));
        let names = rows.iter().flat_map(|row| row.stats.keys());
        let names = names.filter(|_| format != Format::Json);
        let stats: BTreeSet<&str> = names.map(String::as_str).collect();
        columns.extend((stats.iter()).map(|name| Column::titled(&format!("stat_{name}"), name)));
        let has_real_names = any(|row| row.real_name.is_some());
        columns.extend(has_real_names.then(|| Column::from("real_name").shown_if(false)));
        Self {
            format,
            has_real_names,
            columns: Self::in_order(format, columns),
            point_places: point_places(rows),
            has_versions,
            stats,
        }
    }

    /// The marks have no heading, so they end a line of the aligned table.
    fn in_order<T>(format: Format, mut items: Vec<T>) -> Vec<T> {
        if format == Format::Text {
            items[MARKS_COLUMN..].rotate_left(1);
        }
        items
    }

    fn cells(&self, row: &Standing) -> Vec<Cell> {
        let mut cells = vec![
            row.rank.into(),
            brain_cell(&row.brain, row.real_name.as_deref()),
            Cell::decimal(row.points, self.point_places),
            row.wins.into(),
            row.draws.into(),
            row.losses.into(),
            row.forfeits.into(),
            row.byes.into(),
            Cell::decimal(row.elo, 1),
            Cell::decimal(row.elo_error, 1),
            Cell::list(&marks(row).map(str::to_owned).collect::<Vec<_>>()),
            mean_cell(row.mean_score),
            mean_cell(row.mean_rank),
            (row.wins + row.draws + row.losses).into(),
        ];
        cells.extend(self.has_versions.then(|| row.version.into()));
        cells.extend((self.stats.iter()).map(|&name| mean_cell(row.stats.get(name).copied())));
        cells.extend(self.has_real_names.then(|| row.real_name.as_ref().into()));
        Self::in_order(self.format, cells)
    }

    fn fill(&self, mut table: Rows<impl Write>, rows: &[Standing]) -> io::Result<()> {
        (rows.iter()).try_for_each(|row| table.push(self.cells(row)))?;
        table.finish().map(drop)
    }

    fn object(&self, row: &Standing) -> Value {
        let mut object = Column::object(&self.columns, self.cells(row));
        object["stats"] = json!(row.stats);
        match row.rank {
            _ if !self.has_versions => {}
            0 => object["rank"] = Value::Null,
            _ => object["versions"] = row.versions.iter().map(|it| self.object(it)).collect(),
        }
        object
    }
}

/// A mean of scores, ranks or a referee's figures, which may be of any size.
#[doc(hidden)]
pub fn mean_cell(mean: Option<f64>) -> Cell {
    let text = mean.map(
        |mean| match mean == 0.0 || (0.01..1e15).contains(&mean.abs()) {
            true => format!("{:.3}", mean + 0.0),
            false => figure_text(mean),
        },
    );
    Cell::decimal(mean, 6).shown_as(text.unwrap_or_default())
}

pub(crate) fn rows_json(rows: &[Standing]) -> Value {
    let layout = Layout::new(Format::Json, rows, None);
    rows.iter().map(|row| layout.object(row)).collect()
}

pub fn print_rows(format: Format, rows: &[Standing]) -> io::Result<()> {
    print_rows_for(format, rows, None)
}

/// Like [`print_rows`]. `seats` are those of a referee game.
#[doc(hidden)]
pub fn print_rows_for(format: Format, rows: &[Standing], seats: Option<u32>) -> io::Result<()> {
    let layout = Layout::new(format, rows, seats);
    let mut table = Rows::new(format, layout.columns.clone());
    if format != Format::Json {
        return layout.fill(table, rows);
    }
    (rows.iter()).try_for_each(|row| table.push_json(&layout.object(row)))?;
    table.finish().map(drop)
}

pub fn write_csv(out: impl Write, rows: &[Standing]) -> io::Result<()> {
    let layout = Layout::new(Format::Csv, rows, None);
    layout.fill(
        Rows::writing_to(out, Format::Csv, layout.columns.clone()),
        rows,
    )
}

/// The explanations of the marks that have been printed.
#[derive(Default)]
pub struct Legend(BTreeSet<String>);

impl Legend {
    pub fn add(&mut self, rows: &[Standing]) {
        (self.0).extend(rows.iter().flat_map(marks).map(str::to_owned));
    }

    pub fn print(&self) -> io::Result<()> {
        if !self.0.is_empty() {
            print_line("")?;
        }
        for (name, meaning) in all_marks().filter(|(name, _)| self.0.contains(*name)) {
            print_line(console::style(format!("{name}: {meaning}")).dim())?;
        }
        Ok(())
    }
}

/// `new pondered on the right move 61.5% of the time (123 of 200)`.
#[doc(hidden)]
pub fn pondering_text(
    Pondering {
        brain,
        guesses,
        hits,
    }: &Pondering,
) -> String {
    let (brain, rate) = (safe_line(brain), 100.0 * *hits as f64 / *guesses as f64);
    format!("{brain} pondered on the right move {rate:.1}% of the time ({hits} of {guesses})")
}

/// A tournament's progress, standings and warnings.
pub struct Standings {
    pub progress: Progress,
    pub rows: Vec<Standing>,
    pub warnings: Vec<String>,
}

impl TryFrom<GetStandingsResponse> for Standings {
    type Error = anyhow::Error;

    fn try_from(response: GetStandingsResponse) -> anyhow::Result<Self> {
        Ok(Self {
            progress: required(response.progress, "progress")?,
            rows: response.standings,
            warnings: response.warnings,
        })
    }
}

impl Standings {
    /// `tournament` is a number, a name, or empty for the newest.
    pub async fn fetch(client: &Client, tournament: impl ToString) -> anyhow::Result<Self> {
        let tournament = tournament.to_string();
        let request = GetStandingsRequest { tournament };
        let response = client.results().get_standings(request).await?;
        response.into_inner().try_into()
    }

    /// The gap between the two brains of a match, once there is a rated game.
    #[doc(hidden)]
    pub fn head_to_head(&self) -> Option<&HeadToHead> {
        let gap = self.progress.head_to_head.as_ref();
        gap.filter(|gap| head_to_head::has_games(gap))
    }

    /// The rows to show to people. A match's rows have no Elo: each brain's figure is its distance
    /// from the mean, which is half the gap between them and would be mistaken for the gap.
    #[doc(hidden)]
    pub fn shown_rows(&self) -> Cow<'_, [Standing]> {
        let mut rows = Cow::from(&self.rows);
        if self.head_to_head().is_some() || self.progress.tuning.is_some() {
            for row in rows.to_mut() {
                (row.elo, row.elo_error, row.elo_mark) = (None, None, None);
            }
        }
        rows
    }

    pub fn document(&self) -> Value {
        let mut document = progress::document(&self.progress);
        if let Some(gap) = &self.progress.head_to_head {
            document["match"] = head_to_head::document(gap);
        }
        document["standings"] = rows_json(&self.rows);
        if !self.progress.pondering.is_empty() {
            let brains = self.progress.pondering.iter();
            let brains =
                brains.map(|it| json!({"brain": it.brain, "guesses": it.guesses, "hits": it.hits}));
            document["pondering"] = brains.collect();
        }
        document["warnings"] = self.warnings.as_slice().into();
        document
    }

    /// Prints the results to standard output, and the warnings to standard error.
    pub fn print(&self, format: Format) -> io::Result<()> {
        match format {
            Format::Json => output::print_json(&self.document())?,
            Format::Csv => match &self.progress.tuning {
                Some(values) => tuning::print_rows(format, values)?,
                None => print_rows(format, &self.rows)?,
            },
            Format::Text => self.print_text()?,
        }
        self.warnings.iter().for_each(output::warn);
        Ok(())
    }

    /// Like [`Self::print`], for a tournament that has only been queued. The text has no table.
    #[doc(hidden)]
    pub fn print_queued(&self, format: Format) -> io::Result<()> {
        if format != Format::Text {
            return self.print(format);
        }
        self.print_title()?;
        self.warnings.iter().for_each(output::warn);
        Ok(())
    }

    fn print_title(&self) -> io::Result<()> {
        let Progress { id, name, .. } = &self.progress;
        let game = progress::game_text(&self.progress);
        let (format, state) = (&self.progress.format, &self.progress.state);
        let games = progress::games_text(&self.progress);
        let title = format!("{name} (tournament {id}): {game}, {format}, {state}, {games}");
        output::print_heading(&title)
    }

    fn print_text(&self) -> io::Result<()> {
        self.print_title()?;
        print_line("")?;
        if let Some(values) = &self.progress.tuning {
            return tuning::print(&self.progress, values);
        }
        if let Some(gap) = self.head_to_head() {
            print_line(format_args!("{}\n", head_to_head::text(gap)))?;
        }
        let rows = self.shown_rows();
        if rows.is_empty() {
            return print_line("No brain has entered yet.");
        }
        print_rows_for(Format::Text, &rows, self.progress.seats)?;
        let mut legend = Legend::default();
        legend.add(&rows);
        legend.print()?;
        let is_league = formats::is_league(&self.progress.format);
        if let Some(why) = self.progress.waiting.as_ref().filter(|_| is_league) {
            print_line(format_args!("\nWaiting: {}", safe_line(why)))?;
        }
        if !self.progress.pondering.is_empty() {
            print_line("")?;
        }
        for sums in &self.progress.pondering {
            print_line(pondering_text(sums))?;
        }
        let Some(sprt) = &self.progress.sprt else {
            return Ok(());
        };
        let verdict = progress::verdict_text(sprt);
        if self.head_to_head().is_some() && !sprt.counts_seeds {
            print_line(format_args!("\n{}", progress::llr_text(sprt)))?;
        } else {
            let [candidate, baseline] = [&sprt.candidate, &sprt.baseline].map(|it| safe_line(it));
            let figures = progress::sprt_text(sprt);
            print_line(format_args!("\n{candidate} against {baseline}: {figures}"))?;
        }
        output::print_heading(&format!("SPRT: {}", safe_line(verdict)))
    }
}
