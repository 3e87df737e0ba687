//! The match that tests a tune's values against those at its start.
//!
//! It is made from the stored tune, so it plays the very same program even if the branch or the file
//! has changed since, and nothing is uploaded again.

use anyhow::Result;
use matchfarm_core::brains::brain::Brain;
use matchfarm_core::limits::MAX_NAME;
use matchfarm_core::random::derive_seed;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::tournament::formats;
use matchfarm_proto::v1::{self, CreateTournamentRequest, GetTournamentRequest, Progress};
use matchfarm_proto::{Client, required};

use crate::error::bad_input;
use crate::output;
use crate::report::{preview, progress, tuning};
use crate::tournament_file::EXACT_SEEDS;

const NAMES: [&str; 2] = ["tuned", "start"];
const SUFFIX: &str = "-verify";

/// How the match differs from the tune, besides the values.
#[derive(Debug, Clone, Default)]
pub struct Verification {
    /// A canonical spec. The default is `sprt`.
    pub format: Option<String>,
    pub games: Option<u32>,
    pub time: Option<TimeControl>,
    pub level: Option<i32>,
}

impl Verification {
    /// Reads the spec of a format that can compare two brains.
    pub fn parse_format(text: &str) -> Result<String, String> {
        let format = formats::canonical(text).map_err(|error| error.to_string())?;
        match formats::has_one_table(&format) && !formats::is_tune(&format) {
            true => Ok(format),
            false => Err("give sprt, or round-robin for a match of a fixed length".into()),
        }
    }

    pub fn is_sequential_test(&self) -> bool {
        self.format
            .as_deref()
            .is_none_or(formats::is_sequential_test)
    }

    /// Creates the match for the tune whose standings have this `progress`.
    pub async fn start(&self, client: &Client, tune: &Progress) -> Result<Progress> {
        let label = progress::label(tune);
        let values = match &tune.tuning {
            Some(values) if tuning::has_moved(values) => values,
            Some(_) => {
                let why = format!(
                    "every value of {label} rounds to its start, so there is nothing to test"
                );
                return Err(bad_input(why));
            }
            None => return Err(bad_input(format!("{label} is {}, not a tune", tune.format))),
        };
        let tournament = tune.id.to_string();
        let stored = client
            .admin()
            .get_tournament(GetTournamentRequest {
                tournament,
                as_in_game: None,
            })
            .await?;
        let stored = stored.into_inner();
        let (mut test, mut extras) = required(stored.tournament, "tournament")?.into_parts()?;
        let mut origin = stored.origin.unwrap_or_default();
        let mut brain = required(test.brains.drain(..).next(), "brain")?;
        brain.time = brain.time.filter(|_| self.time.is_none());
        let own_extras = std::mem::take(&mut extras.brains).remove(&brain.name);
        let own_origin = std::mem::take(&mut origin.brains).remove(&brain.name);
        for name in NAMES {
            let mut options = brain.options.clone();
            options.extend(values.parameters().map(|(parameter, value)| {
                parameter.option(if name == NAMES[0] {
                    value
                } else {
                    parameter.start
                })
            }));
            test.brains.push(Brain {
                name: name.to_owned(),
                options,
                ..brain.clone()
            });
            extras.set_brain(name, own_extras.clone().unwrap_or_default());
            origin
                .brains
                .extend(own_origin.clone().map(|it| (name.to_owned(), it)));
        }
        extras.parameters.clear();
        extras.level = self.level.unwrap_or(extras.level);
        origin.warnings.clear();
        test.name = String::from_iter(test.name.chars().take(MAX_NAME - SUFFIX.len())) + SUFFIX;
        test.format = self.format.clone().unwrap_or("sprt".into());
        test.games = self.games;
        test.conditions.time = self.time.unwrap_or(test.conditions.time);
        test.seed = derive_seed(test.seed, "verification", &[]) % EXACT_SEEDS;

        let request = CreateTournamentRequest {
            tournament: Some(v1::Tournament::with_extras(&test, &extras)),
            origin: Some(origin),
        };
        let created = client.admin().create_tournament(request).await?;
        let created = required(created.into_inner().progress, "progress")?;
        let (own_label, outline) = (progress::label(&created), preview::outline(&test, &created));
        output::note(format_args!(
            "Started {own_label} to test the values of {label}.\n{outline}."
        ));
        Ok(created)
    }
}
