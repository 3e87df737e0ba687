//! The subcommands, in a folder for each kind of task. A command's file has the command's name,
//! except that `restore` is in `backup`, and `withdraw`, `void` and `overrule` are in `correct`.
//! `fastchess` and `cutechess-cli` are in `crate::stand_in`.

mod brains;
mod corrections;
mod game_rules;
mod help;
mod leagues;
mod operating;
mod records;
mod results;
mod tournaments;

use std::process::ExitCode;

use clap::Subcommand;
use matchfarm_client::error::bad_input;
use matchfarm_client::output;

use self::brains::{book, brain, bridge, check, connect, play};
use self::corrections::{amend, audit, correct, extend, replace};
use self::game_rules::{perft, rules};
use self::help::{completions, man};
use self::leagues::{enter, r#final};
use self::operating::{backup, coordinator, remove, token, worker, workers};
use self::records::{export, import, judge, rate};
use self::results::{
    feedback, games, grades, incidents, ratings, replay, rerun, sprt, standings, tables, uploads,
};
use self::tournaments::{pause, resume, run, show, status, stop, tune, verify, watch};
use crate::flags::NamedTournament;
use crate::stand_in::{self, Tool};
use crate::{Global, exit, usage};

#[derive(Subcommand)]
pub enum Command {
    /// Play a tournament and print its standings
    Run(run::Args),
    /// Add a brain to a league, or a new version of one
    Enter(enter::Args),
    /// Play an ordinary tournament between a league's current versions
    Final(r#final::Args),
    /// Tune an engine's options by SPSA
    Tune(tune::Args),
    /// Test a tune's values against those at its start
    Verify(verify::Args),
    /// Play games with the flags and the output of fastchess
    Fastchess(stand_in::Args),
    /// Play games with the flags and the output of cutechess-cli
    CutechessCli(stand_in::Args),
    /// Follow a tournament to its end
    Watch(watch::Args),
    /// List the tournaments, with their progress and time left
    Status(status::Args),
    /// Show a tournament's standings
    Standings(standings::Args),
    /// Show everything that defines a tournament, or write a file that plays it again
    Show(show::Args),
    /// Show the cross table of every group or round
    Tables(tables::Args),
    /// Find games
    Games(games::Args),
    /// Show why games were forfeited
    Incidents(incidents::Args),
    /// List each student's result, or fill it into a sheet for Moodle or Canvas
    Grades(grades::Args),
    /// Write a page of feedback for each student
    Feedback(feedback::Args),
    /// Show the ladder, or one brain's history on it
    Ratings(ratings::Args),
    /// Fit Elo ratings to games that were played elsewhere
    Rate(rate::Args),
    /// Compute a sequential test from counts of game pairs
    Sprt(sprt::Args),
    /// Show a game on the board, move by move
    Replay(replay::Args),
    /// Have the brains play a stored game again here, and show their dialogue; nothing is stored
    Rerun(rerun::Args),
    /// Write a tournament's games as PGN, SGF, PSQ, PDN, JSON lines, positions or a static site
    Export(export::Args),
    /// Add games from record files to the archive
    Import(import::Args),
    /// Hold a tournament until it is resumed
    Pause(NamedTournament),
    /// Carry on with a paused or interrupted tournament
    Resume(resume::Args),
    /// End a tournament for good; its games stay, unrated
    Stop(NamedTournament),
    /// Take a brain out of a tournament and annul its games in the current stage
    Withdraw(correct::Withdraw),
    /// Give a brain another program, which plays the current stage again, or all of them
    Replace(replace::Args),
    /// Have a game, or all of a worker's games, played again
    Void(correct::Void),
    /// Change a game's result
    Overrule(correct::Overrule),
    /// Change a tournament's margin, level, priority, deadline or number of games while it is under way
    Amend(amend::Args),
    /// Give one entrant of an open tournament a later deadline
    Extend(extend::Args),
    /// Save a copy of each entrant's latest upload
    Uploads(uploads::Args),
    /// List the corrections made to a tournament
    Audit(audit::Args),
    /// Schedule games for workers and keep the results
    Coordinator(coordinator::Args),
    /// Play games for a coordinator
    Worker(worker::Args),
    /// Play against brains in the terminal
    Play(play::Args),
    /// Run a built-in brain as a program of its own
    Brain(brain::Args),
    /// Put a pipe brain on a TCP port, with a process for each connection
    Bridge(bridge::Args),
    /// As an entrant, play a brain from your own machine, which only dials out
    Connect(connect::Args),
    /// List the workers, with their speed and forfeit rate
    Workers(workers::Args),
    /// Make, list and revoke the tokens that give access to a coordinator
    Token(token::Args),
    /// Copy the data folder as it is at one moment, even while games are played
    Backup(backup::Backup),
    /// Fill a new data folder from a backup
    Restore(backup::Restore),
    /// Delete old tournaments and unused files; ratings stay
    Remove(remove::Args),
    /// Test a brain against its protocol, and say what to fix
    Check(check::Args),
    /// Make an opening book from the openings that best tell two brains apart
    Book(book::Args),
    /// List the games and their options, show one game, or test a referee program
    Rules(rules::Args),
    /// Count a game's move sequences of a given length
    Perft(perft::Args),
    /// Referee lists of moves, given as JSON lines
    Judge(judge::Args),
    /// Print the script that completes commands and flags in a shell
    Completions(completions::Args),
    /// Print a manual page, or write all of them into a folder
    Man(man::Args),
}

impl Command {
    pub fn is_service(&self) -> bool {
        matches!(self, Self::Coordinator(_) | Self::Worker(_))
    }

    /// Why the command cannot take `--json`, if it cannot.
    fn writes_instead_of_json(&self) -> Option<&'static str> {
        match self {
            Self::Play(_) => Some("`play` talks to a person"),
            Self::Brain(_) | Self::Bridge(_) => Some("a brain speaks its protocol"),
            Self::Fastchess(_) | Self::CutechessCli(_) => Some("it prints another program's lines"),
            Self::Completions(_) => Some("`completions` prints a shell script"),
            Self::Man(_) => Some("`man` prints a manual page"),
            _ => None,
        }
    }

    pub fn run(self, global: &Global) -> anyhow::Result<ExitCode> {
        if let Some(instead) = self.writes_instead_of_json().filter(|_| global.json) {
            return Err(bad_input(format!("{instead}; leave out --json")));
        }
        // These commands' last arguments belong to another program, so repeated flags in them mean
        // nothing here.
        if !matches!(self, Self::Bridge(_) | Self::Connect(_)) {
            (usage::lost_global_values().iter()).for_each(|it| output::warn_ahead(it));
        }
        // The commands that `return` here choose their own exit status.
        match self {
            Self::Run(args) => return run::run(args, global).map_err(exit::with_counterparts),
            Self::Enter(args) => enter::run(args, global),
            Self::Final(args) => return r#final::run(args, global),
            Self::Tune(args) => return tune::run(args, global),
            Self::Verify(args) => return verify::run(args, global),
            Self::Fastchess(args) => return Ok(stand_in::run(Tool::Fastchess, args, global)),
            Self::CutechessCli(args) => return Ok(stand_in::run(Tool::Cutechess, args, global)),
            Self::Watch(args) => return watch::run(args, global),
            Self::Status(args) => status::run(args, global),
            Self::Standings(args) => standings::run(args, global),
            Self::Show(args) => show::run(args, global),
            Self::Tables(args) => tables::run(args, global),
            Self::Games(args) => games::run(args, global),
            Self::Incidents(args) => incidents::run(args, global),
            Self::Grades(args) => grades::run(args, global),
            Self::Feedback(args) => feedback::run(args, global),
            Self::Ratings(args) => ratings::run(args, global),
            Self::Export(args) => export::run(args, global),
            Self::Import(args) => return import::run(args, global),
            Self::Rate(args) => rate::run(args, global),
            Self::Sprt(args) => sprt::run(args, global),
            Self::Replay(args) => replay::run(args, global),
            Self::Rerun(args) => rerun::run(args, global),
            Self::Pause(args) => pause::run(args, global),
            Self::Resume(args) => return resume::run(args, global),
            Self::Stop(args) => stop::run(args, global),
            Self::Withdraw(args) => correct::withdraw(args, global),
            Self::Replace(args) => replace::run(args, global),
            Self::Void(args) => correct::void(args, global),
            Self::Overrule(args) => correct::overrule(args, global),
            Self::Amend(args) => amend::run(args, global),
            Self::Extend(args) => extend::run(args, global),
            Self::Uploads(args) => return uploads::run(args, global),
            Self::Audit(args) => audit::run(args, global),
            Self::Coordinator(args) => coordinator::run(args, global),
            Self::Worker(args) => worker::run(args, global),
            Self::Play(args) => play::run(args, global),
            Self::Brain(args) => brain::run(args, global),
            Self::Bridge(args) => bridge::run(args, global),
            Self::Connect(args) => connect::run(args, global),
            Self::Workers(args) => workers::run(args, global),
            Self::Token(args) => token::run(args, global),
            Self::Backup(args) => return backup::backup(args, global),
            Self::Restore(args) => return backup::restore(args, global),
            Self::Remove(args) => remove::run(args, global),
            Self::Check(args) => return check::run(args, global),
            Self::Book(args) => book::run(args, global),
            Self::Rules(args) => rules::run(args, global),
            Self::Perft(args) => perft::run(args, global),
            Self::Judge(args) => judge::run(args, global),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
