//! `matchfarm connect`: plays a brain from an entrant's own machine, which only dials out.
//!
//! The coordinator says when to start the brain, and sends its input. Nothing that it sends is ever
//! run, stored or used as a path.

mod call;
mod lines;
mod session;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use matchfarm_client::error::bad_input;
use matchfarm_core::brains::brain::{LineEnding, ProtocolKind};
use matchfarm_proto::{JoinUrl, v1};
use matchfarm_worker::program::Bridge;

use self::lines::Lines;
use self::session::Session;
use super::bridge::find_program;
use crate::flags::choice;
use crate::{Global, farm};

#[derive(clap::Args)]
pub struct Args {
    /// Your join URL, which the dashboard shows at /entry/connect [default: that of --coordinator]
    #[arg(value_name = "JOIN_URL")]
    url: Option<String>,
    /// The game, as in gomoku:size=9, or a referee's name. The brain joins its open tournament, if there is one
    #[arg(long, value_name = "SPEC", required_unless_present = "tournament")]
    game: Option<String>,
    /// The open tournament to join, by its number or name
    #[arg(long)]
    tournament: Option<String>,
    /// What the brain speaks [default: the tournament's protocol, or the game's usual one]
    #[arg(long, value_parser = choice::<ProtocolKind>)]
    protocol: Option<ProtocolKind>,
    /// How lines to the brain end [default: lf]
    #[arg(long, value_name = "lf|crlf", value_parser = choice::<LineEnding>)]
    line_ending: Option<LineEnding>,
    /// Enter a new version, even if the command and the files that it names are as before
    #[arg(long)]
    new_version: bool,
    /// The brain and its arguments, started anew for each game
    #[arg(required = true, last = true)]
    command: Vec<String>,
}

fn join_url(typed: Option<&str>, global: &Global) -> anyhow::Result<JoinUrl> {
    const WHERE: &str = "open your sign-in link in a browser, and follow \"Play from your own \
                         machine\" to get the command";
    match typed.map(str::trim) {
        Some(link) if link.starts_with("http") => Err(bad_input(format!(
            "that is a link for a browser, not a join URL; {WHERE}"
        ))),
        Some(url) => url.parse().map_err(bad_input),
        None => farm::join_url(global)?
            .ok_or_else(|| bad_input(format!("this needs your join URL; {WHERE}"))),
    }
}

/// The command with its folders left out, since the organiser reads it.
fn label(command: &[String]) -> String {
    let words = command.iter().take(2);
    Vec::from_iter(words.filter_map(|word| word.rsplit('/').next())).join(" ")
}

/// A hash of the command and of the files that it names.
fn fingerprint(program: &Path, command: &[String]) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(command.join("\0").as_bytes());
    let named = command[1..].iter().map(PathBuf::from);
    for path in named.chain([program.to_owned()]).filter(|it| it.is_file()) {
        // A file that cannot be read counts by its name alone.
        let _ = File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
    }
    hasher.finalize().to_string()
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let url = join_url(args.url.as_deref(), global)?;
    let program = find_program(&args.command[0])?;
    let hello = v1::DialInHello {
        game: args.game.unwrap_or_default(),
        tournament: args.tournament.unwrap_or_default(),
        protocol: args.protocol.map(|it| it.to_string()).unwrap_or_default(),
        line_ending: args
            .line_ending
            .map(|it| it.to_string())
            .unwrap_or_default(),
        label: label(&args.command),
        fingerprint: fingerprint(&program, &args.command),
        resumes: None,
        is_new: args.new_version,
    };
    let bridge = Arc::new(Bridge::new(program, args.command[1..].to_vec())?);
    crate::block_on(Session::new(url, hello, bridge, Lines::new(global.json)).run())
}
