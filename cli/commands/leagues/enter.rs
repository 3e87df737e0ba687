//! `matchfarm enter`: adds a brain to a league, or a new version of one.

use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, safe_line};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::report::progress;
use matchfarm_client::submission::{self, LocalFiles};
use matchfarm_client::tournament_file::review_one_brain;
use matchfarm_client::upload;
use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::input::text::normal_name;
use matchfarm_core::limits::MAX_THREADS;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::formats;
use matchfarm_proto::TournamentState::Paused;
use matchfarm_proto::v1::{
    BrainOrigin, EnterBrainRequest, EnterBrainResponse, GetTournamentRequest,
};
use matchfarm_proto::{Client, required};

use crate::commands::corrections::correct::Note;
use crate::commands::corrections::replace::{Successor, runs_on};
use crate::farm::Need;
use crate::flags::{NamedTournament, choice};
use crate::{Global, farm, folders};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: NamedTournament,
    /// A file, an archive, a folder, a command, git:REF, host:port or builtin:SPEC
    brain: String,
    /// Its name. If the league has that name, this is its next version [default: as for `run`]
    #[arg(long)]
    name: Option<String>,
    /// Pin its rating at this Elo
    #[arg(long, value_name = "ELO", allow_negative_numbers = true)]
    anchor: Option<f64>,
    /// Its protocol [default: the last version's, or else the game's]
    #[arg(long, value_parser = choice::<ProtocolKind>)]
    protocol: Option<ProtocolKind>,
    /// Set an engine's option; the last version's other options stay
    #[arg(long = "option", value_name = "NAME=VALUE")]
    options: Vec<String>,
    /// Its own time control [default: the last version's, or else the league's]
    #[arg(long)]
    time: Option<TimeControl>,
    /// The cores that it takes [default: the last version's, or else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_THREADS)))]
    threads: Option<u32>,
    /// Run BRAIN by itself, without the league's harness, or the command and build that a directory gave the last version
    #[arg(long)]
    standalone: bool,
    /// Start a new version even if nothing seems to have changed, as after upgrading an installed engine
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    note: Note,
}

impl Args {
    /// The brain, with the settings that it takes over from its last version.
    async fn pack(
        &self,
        client: &Client,
        global: &Global,
    ) -> anyhow::Result<(u64, Brain, BrainOrigin, LocalFiles)> {
        let request = GetTournamentRequest {
            tournament: self.named.tournament.clone(),
            as_in_game: None,
        };
        let stored = client.admin().get_tournament(request).await?.into_inner();
        let (league, extras) = required(stored.tournament.clone(), "tournament")?.into_parts()?;
        let (id, format) = (stored.id, &league.format);
        if !formats::is_league(format) {
            return Err(bad_input(format!(
                "tournament {id} is {format}, not a league, so its brains are fixed; \
                 `matchfarm replace` gives one of them another program. To add a brain to a \
                 league's final, enter it in the league, and run `matchfarm final` again"
            )));
        }
        let game = games::parse(&league.conditions.game)?;
        let names = RealNames::fetch(client, Some(id.to_string())).await?;
        let last_version = |name: &str| {
            let name = names.stored_name(name);
            league.brains.iter().find(|it| it.name == name)
        };
        let name = self.name.as_deref().map(|it| normal_name(it.trim()));
        let mut old = name.as_deref().and_then(last_version);
        if old.is_none() {
            let (text, runs_on) = (&self.brain, runs_on(global)?);
            let course = &extras.coursework;
            let harnessed = match self.standalone {
                true => None,
                false => submission::under_stored_harness(runs_on, text, &*game, course, None)?,
            };
            let (mut brain, files) = match harnessed {
                Some((brain, files)) => (self.with_options(brain)?, files),
                None => submission::one_brain(runs_on, text, &*game, self.protocol, &self.options)?,
            };
            brain.protocol = self.protocol.unwrap_or(brain.protocol);
            brain.threads = self.threads.unwrap_or(brain.threads);
            course.supply(&mut brain);
            let mut origin = files
                .origins()
                .get(&brain.name)
                .cloned()
                .unwrap_or_default();
            origin.warnings = files.warnings().to_vec();
            brain.name = name.unwrap_or(brain.name);
            old = last_version(&brain.name);
            if old.is_none() {
                return Ok((id, brain, origin, files));
            }
        }
        let successor = Successor {
            old: required(old, "brain")?,
            typed: &self.brain,
            protocol: self.protocol,
            standalone: self.standalone,
        };
        let (brain, origin, files) = successor.pack(client, global, &stored).await?;
        Ok((id, self.with_options(brain)?, origin, files))
    }

    fn with_options(&self, mut brain: Brain) -> anyhow::Result<Brain> {
        for option in &self.options {
            let wrong = || bad_input(format!("write --option NAME=VALUE, not {option:?}"));
            let (name, value) = option.split_once('=').ok_or_else(wrong)?;
            let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
            // As in `run`, the option also says how many cores a program takes.
            if name.eq_ignore_ascii_case("threads")
                && matches!(brain.source, Source::Program(_))
                && let Ok(threads) = value.parse::<u32>()
            {
                brain.threads = threads.clamp(1, MAX_THREADS);
            }
            match brain
                .options
                .iter_mut()
                .find(|it| it.0.eq_ignore_ascii_case(&name))
            {
                Some(known) => known.1 = value,
                None => brain.options.push((name, value)),
            }
        }
        Ok(brain)
    }
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    (review_one_brain(&args.brain, &args.options)?.iter()).for_each(|it| output::warn_ahead(it));
    let response = farm::with_client(global, Need::Change, async |client| {
        let (id, mut brain, origin, files) = args.pack(client, global).await?;
        let is_for_engine = args.protocol.is_some() || !args.options.is_empty();
        if is_for_engine && matches!(brain.source, Source::Builtin(_)) {
            return Err(bad_input(
                "a built-in brain takes neither --option nor --protocol; its settings follow its \
                 name, as in builtin:search:depth=3",
            ));
        }
        brain.time = args.time.or(brain.time);
        brain.threads = args.threads.unwrap_or(brain.threads);
        let request = EnterBrainRequest {
            tournament: id.to_string(),
            brain: Some((&brain).into()),
            anchor: args.anchor,
            origin: Some(origin),
            force: args.force,
            dry_run: false,
            note: args.note.text(),
        };
        // The dry run comes first, so that no files are uploaded for a brain that is refused.
        let trial = EnterBrainRequest {
            dry_run: true,
            ..request.clone()
        };
        client.admin().enter_brain(trial).await?;
        upload::upload(client, &files).await?;
        Ok(client.admin().enter_brain(request).await?.into_inner())
    })?;
    report(response, global)
}

fn report(response: EnterBrainResponse, global: &Global) -> anyhow::Result<()> {
    let league = required(response.progress, "progress")?;
    let (label, id) = (progress::label(&league), league.id);
    let (name, version) = (safe_line(&response.brain), response.version);
    if global.json {
        let mut document = progress::document(&league);
        document["brain"] = response.brain.as_str().into();
        document["version"] = version.into();
        document["is_new"] = response.is_new.into();
        document["warnings"] = response.warnings.as_slice().into();
        output::print_json(&document)?;
    } else if response.is_new {
        output::print_line(format_args!(
            "Entered {name} in {label} as version {version}."
        ))?;
    } else {
        output::print_line(format_args!(
            "Version {version} of {name} is this same brain, and plays on in {label}; --force \
             starts a new version."
        ))?;
    }
    response.warnings.iter().for_each(output::warn);
    if league.state() == Some(Paused)
        || folders::data_folder(global)?
            .running_coordinator()
            .is_none()
            && !farm::has_standing_coordinator(global)?
    {
        output::note(format_args!(
            "Nothing is playing the league; `matchfarm resume {id}` does."
        ));
    }
    Ok(())
}
