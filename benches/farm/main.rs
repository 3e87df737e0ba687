//! Benchmarks of the farm's own overhead, against their targets. `docs/performance.md` has the
//! method and the figures.

mod brains;
mod capacity;
mod clock;
mod commands;
mod figure;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/binary/harness/mod.rs"]
mod harness;
mod ingest;
mod league;
mod referee_programs;
mod referees;
mod scaling;
mod simulated_workers;
mod spectators;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Referees,
    RefereePrograms,
    Clock,
    Scaling,
    Ingest,
    Archive,
    Memory,
    Field,
    League,
    Spectators,
}

#[derive(Parser)]
pub struct Args {
    /// Only show that everything still runs; the figures mean nothing
    #[arg(long)]
    tiny: bool,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Also write the figures to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM")]
    fastchess: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM")]
    c_gomoku_cli: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM")]
    psyleague: Option<PathBuf>,
    /// Another instant Gomocup brain, which takes a seed as its argument
    #[arg(long, value_name = "PROGRAM")]
    gomoku_brain: Option<PathBuf>,
    /// Another instant UCI brain, which takes a seed as its argument
    #[arg(long, value_name = "PROGRAM")]
    chess_brain: Option<PathBuf>,
    /// The games of the large league, in place of a million
    #[arg(long, value_name = "N")]
    league_games: Option<u64>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Args {
    fn size<T>(&self, full: T, tiny: T) -> T {
        if self.tiny { tiny } else { full }
    }
}

fn main() -> anyhow::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    if let Some(outcome) = brains::run_if_asked(&words) {
        return outcome;
    }
    let args = Args::parse();
    matchfarm_worker::os::raise_descriptor_limit();
    let mut figures = Vec::new();
    for &part in Part::value_variants() {
        if args.only.is_empty() || args.only.contains(&part) {
            let measured = match part {
                Part::Referees => referees::measure(&args),
                Part::RefereePrograms => referee_programs::measure(&args),
                Part::Clock => clock::measure(&args),
                Part::Scaling => scaling::measure(&args),
                Part::Ingest => ingest::rate(&args),
                Part::Archive => ingest::archive(&args),
                Part::Memory => capacity::memory(&args),
                Part::Field => capacity::large_field(&args),
                Part::League => league::measure(&args),
                Part::Spectators => spectators::measure(&args),
            };
            figures.extend(
                measured?
                    .into_iter()
                    .inspect(|figure| eprintln!("{figure}")),
            );
        }
    }
    println!("{}", figure::table(&figures));
    if let Some(path) = args.json {
        std::fs::write(path, serde_json::to_string_pretty(&figures)? + "\n")?;
    }
    Ok(())
}
