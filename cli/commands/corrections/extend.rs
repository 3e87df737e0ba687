//! `matchfarm extend`: gives one entrant of an open tournament a later deadline.

use matchfarm_client::deadline;
use matchfarm_proto::v1::Extending;
use matchfarm_proto::v1::correct_tournament_request::Correction;

use super::correct::{Note, correct, ensure_knows_extras};
use crate::Global;
use crate::flags::NamedTournament;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: NamedTournament,
    /// The entrant's name, pseudonym or course-site ID, or a team's name
    name: String,
    /// Their own deadline, as in "2030-03-01 17:00" or +2days; none takes it back
    #[arg(required = true)]
    time: Vec<String>,
    #[command(flatten)]
    note: Note,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let until_ms = deadline::read_and_note(&args.time.join(" "))?;
    let correction = Correction::Extend(Extending {
        entrant: args.name,
        until_ms,
    });
    let request = args.note.request(args.named.tournament, correction);
    correct(global, async |client| {
        ensure_knows_extras(client, &request.tournament, "extensions").await?;
        Ok(request)
    })
}
