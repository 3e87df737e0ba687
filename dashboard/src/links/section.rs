//! The pages that a tournament has.

/// One page of a tournament.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Section {
    Standings {
        page: u32,
    },
    Stage(u32, StageWindow),
    Incidents {
        before: Option<u64>,
    },
    /// A league's entrant, by its number.
    Entrant(u32),
}

impl Section {
    pub(crate) const HOME: Self = Self::Standings { page: 1 };

    /// The page's file name in an exported site.
    pub(crate) fn file_name(self) -> String {
        match self {
            Self::HOME => "index.html".to_owned(),
            Self::Standings { page } => format!("standings-{page}.html"),
            Self::Stage(stage, StageWindow::FIRST) => format!("stage-{stage}.html"),
            Self::Stage(stage, at) => {
                let (tables, rows, columns) = (at.tables, at.rows, at.columns);
                format!("stage-{stage}-{tables}-{rows}-{columns}.html")
            }
            Self::Entrant(number) => format!("entrant-{number}.html"),
            Self::Incidents { before: None } => "incidents.html".to_owned(),
            Self::Incidents { before: Some(id) } => format!("incidents-{id}.html"),
        }
    }
}

/// Which part of a stage is shown: a page of its tables, a page of their rows, and a page of their
/// columns. Pages are numbered from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct StageWindow {
    pub tables: u32,
    pub rows: u32,
    pub columns: u32,
}

impl StageWindow {
    pub(crate) const FIRST: Self = Self {
        tables: 1,
        rows: 1,
        columns: 1,
    };
}
