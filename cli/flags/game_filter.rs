//! The flags that select games from the archive.

use matchfarm_client::output::{self, safe_line};
use matchfarm_client::real_names::RealNames;
use matchfarm_proto::Client;
use matchfarm_proto::v1::{GameFilter, ListGamesRequest};

use crate::flags::operands::TournamentOrNewest;

/// Which games a command is about.
#[derive(clap::Args)]
pub struct GameFilterFlags {
    #[command(flatten)]
    tournament: TournamentOrNewest,
    /// Search every tournament
    #[arg(long, conflicts_with = "tournament")]
    pub all: bool,
    /// Only those of this brain
    #[arg(long, value_name = "NAME")]
    pub brain: Option<String>,
    /// Only those against this brain
    #[arg(long, value_name = "NAME")]
    pub opponent: Option<String>,
    /// Only those that ended so: rules, resignation, adjudication, move-limit, time, illegal-move,
    /// crash, protocol, memory or no-start
    #[arg(long)]
    reason: Option<String>,
    /// Only those that this worker refereed
    #[arg(long, value_name = "NAME")]
    worker: Option<String>,
}

impl GameFilterFlags {
    pub fn request(&self, result: Option<String>) -> ListGamesRequest {
        let filter = GameFilter {
            brain: self.brain.clone(),
            opponent: self.opponent.clone(),
            result,
            reason: self.reason.clone(),
            worker: self.worker.clone(),
            incidents: false,
        };
        ListGamesRequest {
            tournament: self.tournament.text(),
            all_tournaments: self.all,
            filter: (filter != GameFilter::default()).then_some(filter),
            ..ListGamesRequest::default()
        }
    }
}

/// Replaces the real names in a request's filter with their pseudonyms. It returns the real names
/// that the caller may see among those games.
pub async fn resolve(client: &Client, request: &mut ListGamesRequest) -> anyhow::Result<RealNames> {
    let tournament = (!request.all_tournaments).then(|| request.tournament.clone());
    let names = RealNames::fetch(client, tournament).await?;
    if let Some(filter) = &mut request.filter {
        for name in filter.brain.iter_mut().chain(&mut filter.opponent) {
            *name = stored_name(&names, name);
        }
    }
    Ok(names)
}

/// Like [`RealNames::stored_name`], with a note if the name could mean two brains.
pub fn stored_name(names: &RealNames, typed: &str) -> String {
    if let Some(other) = names
        .pseudonym_of(typed)
        .filter(|it| it.real_name_plays && it.name != typed)
    {
        let (typed, other) = (safe_line(typed), &other.name);
        output::note(format_args!(
            "{typed} also plays as {other}; give that name for those games."
        ));
    }
    names.stored_name(typed)
}
