//! `matchfarm replace`: gives a brain another program.

use std::path::Path;

use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, safe_line};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::submission::{self, ClassSettings, LocalFiles, RunsOn};
use matchfarm_client::upload;
use matchfarm_core::brains::brain::{Brain, Program, ProtocolKind, Source};
use matchfarm_core::input::suggest;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::v1::{
    BrainOrigin, CorrectTournamentRequest, GetTournamentRequest, GetTournamentResponse, Origin,
};
use matchfarm_proto::{Client, required};

use super::correct::{Note, correct, ensure_knows_extras};
use super::replay;
use crate::farm::Need;
use crate::flags::{NamedTournament, choice};
use crate::{Global, farm};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: NamedTournament,
    /// The brain's name, which it keeps
    brain: String,
    /// What plays from now on: a file, an archive, a folder, a command, git:REF, host:port or builtin:SPEC
    new: String,
    /// The new program's protocol [default: the old one's]
    #[arg(long, value_parser = choice::<ProtocolKind>)]
    protocol: Option<ProtocolKind>,
    /// Run NEW by itself, without the command and build that a directory gave the old brain
    #[arg(long)]
    standalone: bool,
    /// Play the first stage again and draw the later ones afresh, keeping every game that still counts
    #[arg(long)]
    from_start: bool,
    /// Say what would be played again, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    note: Note,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let prepare = async |client: &Client| {
        let tournament = args.named.tournament.clone();
        let request = GetTournamentRequest {
            tournament,
            as_in_game: None,
        };
        let stored = client.admin().get_tournament(request).await?.into_inner();
        let tournament = Tournament::try_from(required(stored.tournament.clone(), "tournament")?)?;
        let names = RealNames::fetch(client, Some(stored.id.to_string())).await?;
        let old = find_brain(&tournament, &names, &args.brain)?;
        let successor = Successor {
            old,
            typed: &args.new,
            protocol: args.protocol,
            standalone: args.standalone,
        };
        let (new, origin, files) = successor.pack(client, global, &stored).await?;
        let correction = match args.from_start {
            true => Correction::ReplaceFromStart((&new).into()),
            false => Correction::ReplaceBrain((&new).into()),
        };
        if args.from_start || args.dry_run {
            let flag = if args.from_start {
                "--from-start"
            } else {
                "--dry-run"
            };
            ensure_knows_extras(client, &stored.id.to_string(), flag).await?;
        }
        let request = CorrectTournamentRequest {
            replacement_origin: Some(origin),
            ..args.note.request(stored.id.to_string(), correction)
        };
        // The dry run comes first, so that no files are uploaded for a replacement that is refused.
        let trial = CorrectTournamentRequest {
            dry_run: true,
            ..request.clone()
        };
        let outlook = client.admin().correct_tournament(trial).await?;
        anyhow::Ok((request, files, outlook.into_inner()))
    };
    if args.dry_run {
        let (request, _, outlook) = farm::with_client(global, Need::Change, prepare)?;
        let of_program = request.replacement_origin.unwrap_or_default().warnings;
        return replay::print_dry_run(global, outlook, of_program);
    }
    correct(global, async |client| {
        let (request, files, outlook) = prepare(client).await?;
        if let Some(plan) = outlook.replay.filter(|_| args.from_start) {
            replay::sentences(&plan).iter().for_each(output::note);
        }
        upload::upload(client, &files).await?;
        Ok(request)
    })
}

pub fn runs_on(global: &Global) -> anyhow::Result<RunsOn> {
    Ok(match farm::has_standing_coordinator(global)? {
        true => RunsOn::Farm,
        false => RunsOn::HERE,
    })
}

/// A program that takes the place of the brain `old`, and takes over its settings.
pub struct Successor<'a> {
    pub old: &'a Brain,
    pub typed: &'a str,
    pub protocol: Option<ProtocolKind>,
    pub standalone: bool,
}

impl Successor<'_> {
    pub async fn pack(
        &self,
        client: &Client,
        global: &Global,
        stored: &GetTournamentResponse,
    ) -> anyhow::Result<(Brain, BrainOrigin, LocalFiles)> {
        let (tournament, extras) =
            required(stored.tournament.clone(), "tournament")?.into_parts()?;
        let (old, course) = (self.old, &extras.coursework);
        let game = games::parse(&tournament.conditions.game)?;

        let brains = &tournament.brains;
        let origin = stored.origin.clone().unwrap_or_default();
        let class = ClassSettings::stored(brains, &origin, old);
        let lost_build = lost_build(&origin, old, self.typed);
        let is_known = class.is_some();
        let class = class.or_else(|| ClassSettings::inferred(brains, old));
        let model = class.as_ref().and_then(|it| it.model).unwrap_or(old);
        let runs_on = runs_on(global)?;
        let inherits = !matches!(old.source, Source::Builtin(_))
            && !self.typed.to_lowercase().starts_with("builtin:");
        let protocol = self.protocol.or(inherits.then_some(old.protocol));
        let joins_class = match &class {
            Some(class) => !self.standalone && class.takes(self.typed)?,
            None => false,
        };
        let harnessed = match self.standalone {
            true => None,
            false => {
                submission::under_stored_harness(runs_on, self.typed, &*game, course, Some(model))?
            }
        };
        let lost_harness = course
            .harness_of(model)
            .filter(|_| harnessed.is_none() && !self.standalone);
        let lost_harness = lost_harness.map(|_| {
            format!(
                "{} now runs without the harness; that is only for a source file, archive or \
                 folder that is named alone",
                old.name
            )
        });
        let is_harnessed = harnessed.is_some();
        let (mut new, files) = match (harnessed, class.as_ref().filter(|_| joins_class)) {
            (Some(packed), _) => packed,
            (None, Some(class)) => {
                let harness = class.download_harness(client).await?;
                let (named, protocol) =
                    ((&*old.name, self.typed), protocol.unwrap_or(old.protocol));
                class.submission(runs_on, named, &*game, protocol, harness.path())?
            }
            (None, None) => submission::one_brain(runs_on, self.typed, &*game, protocol, &[])?,
        };
        new.protocol = self.protocol.unwrap_or(new.protocol);

        let mut origin = files.origins().get(&new.name).cloned().unwrap_or_default();
        if origin.commit.is_some() {
            ensure_knows_extras(client, &stored.id.to_string(), "commits").await?;
        }
        origin.warnings = files.warnings().to_vec();
        let class_settings = class.as_ref().and_then(ClassSettings::settings);
        let warning = match (class_settings, joins_class) {
            _ if self.standalone || is_harnessed => None,
            _ if lost_harness.is_some() => lost_harness,
            (Some(settings), true) if !is_known => Some(format!(
                "{} runs under the {settings}, which seems to be its class's harness; \
                 --standalone runs it by itself",
                old.name
            )),
            (Some(settings), false) if matches!(new.source, Source::Program(_)) => Some(format!(
                "{} now runs without its class's {settings}; that is only for a source file, \
                 archive or folder that is named alone",
                old.name
            )),
            (None, _) if class.is_none() => lost_settings(old, &new, self.typed),
            _ => None,
        };
        let warning = warning.map(|it| safe_line(&it).into_owned());
        origin.warnings.extend(warning.or(lost_build));
        if let Some(class) = &class {
            origin = class.with_member(origin);
        }
        // A broken submission was stored without its class's options and variables, so they come
        // from a classmate.
        let mut new = inherit_settings(old, model, new, joins_class || is_harnessed);
        course.supply(&mut new);
        Ok((new, origin, files))
    }
}

fn find_brain<'a>(
    tournament: &'a Tournament,
    real_names: &RealNames,
    typed: &str,
) -> anyhow::Result<&'a Brain> {
    let name = real_names.stored_name(typed);
    let found = tournament.brains.iter().find(|brain| brain.name == name);
    found.ok_or_else(|| {
        let names = tournament.brains.iter().map(|b| &*b.name);
        let known = names
            .clone()
            .filter_map(|it| real_names.of(it))
            .chain(names);
        let hint = suggest::hint(&name, &Vec::from_iter(known));
        bad_input(format!("{} has no brain {name:?}; {hint}", tournament.name))
    })
}

/// A warning if the new program was named as a bare path, and so is not built or started like the
/// old one.
fn lost_settings(old: &Brain, new: &Brain, typed: &str) -> Option<String> {
    let (Source::Program(before), Source::Program(after)) = (&old.source, &new.source) else {
        return None;
    };
    let differs = outline(before) != outline(after);
    let had_settings = before.command.len() > 1 || before.build.is_some();
    (differs && had_settings && Path::new(typed).exists()).then(|| {
        let (name, before, after) = (&old.name, how_it_starts(before), how_it_starts(after));
        format!("{name} was {before}, and is now {after}; give a whole command to keep the old way")
    })
}

/// A warning if a commit replaces one that had a network or a build of its own.
fn lost_build(origin: &Origin, old: &Brain, typed: &str) -> Option<String> {
    let own = origin.brains.get(&old.name)?;
    let has_build = own.recipe.as_ref().is_some_and(|it| it.build.is_some());
    let has_network = own.commit.as_ref()?.network.is_some();
    (typed.starts_with("git:") && (has_build || has_network)).then(|| {
        let name = &old.name;
        format!("{name} is now built without the network or build that it was given; a new tournament can have them")
    })
}

fn how_it_starts(program: &Program) -> String {
    let build = program.build.iter().map(|it| format!("built by {it:?}"));
    let command = Some(program.command.join(" ")).filter(|it| !it.is_empty());
    let command = command.map(|it| format!("started by {it:?}"));
    build.chain(command).collect::<Vec<_>>().join(" and ")
}

/// The shape of a program's build and command, for comparing two programs. Consecutive shipped
/// files become one `None`. The number is the command's length.
fn outline(program: &Program) -> (Vec<Option<&str>>, usize) {
    let is_file =
        |word: &str| (program.files.iter()).any(|file| file.path == word.trim_start_matches("./"));
    let build = program.build.iter().flat_map(|it| it.split_whitespace());
    let words = build.chain(program.command.iter().map(String::as_str));
    let mut words: Vec<_> = words
        .map(|word| Some(word).filter(|it| !is_file(it)))
        .collect();
    words.dedup();
    (words, program.command.len())
}

/// Gives the new program the old one's name and settings, so that it gains no advantage. `model`
/// has the options and variables to keep.
fn inherit_settings(old: &Brain, model: &Brain, mut new: Brain, is_in_class: bool) -> Brain {
    new.name = old.name.clone();
    new.time = old.time;
    if let Source::Remote(remote) = &mut new.source {
        remote.ask_name = false;
    }
    // A directory's settings apply to all its brains, whatever their protocol.
    let is_alike = new.protocol == old.protocol || is_in_class;
    if !is_alike || matches!(new.source, Source::Builtin(_)) {
        return new;
    }
    if let (Source::Program(before), Source::Program(program)) = (&model.source, &mut new.source) {
        program.env.extend(before.env.clone());
        // An option may name a file or folder, such as a network, that came with the old program.
        for file in &before.files {
            let is_named = |(_, value): &(_, String)| {
                let value = value.trim_start_matches("./");
                !value.is_empty() && Path::new(&file.path).starts_with(value)
            };
            let place = program.files.binary_search_by(|f| f.path.cmp(&file.path));
            if let (true, Err(place)) = (model.options.iter().any(is_named), place) {
                program.files.insert(place, file.clone());
            }
        }
    }
    Brain {
        source: new.source,
        protocol: new.protocol,
        line_ending: new.line_ending.or(old.line_ending),
        options: model.options.clone(),
        threads: model.threads,
        ..old.clone()
    }
}
