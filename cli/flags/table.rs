//! The choice between a table, CSV and JSON.

use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, Format};

use crate::Global;

// The flags of a command that prints a table. A doc comment here would become its help text.
#[derive(clap::Args)]
pub struct TableFlags {
    /// Print CSV
    #[arg(long)]
    csv: bool,
    /// Print CSV with a byte-order mark, which Excel needs to read accents
    #[arg(long)]
    pub bom: bool,
}

impl TableFlags {
    pub fn format(&self, global: &Global) -> anyhow::Result<Format> {
        if self.bom {
            output::begin_csv_with_bom();
        }
        match (self.csv || self.bom, global.json) {
            (true, true) => Err(bad_input("choose either --csv or --json")),
            (true, false) => Ok(Format::Csv),
            (false, true) => Ok(Format::Json),
            (false, false) => Ok(Format::Text),
        }
    }
}
