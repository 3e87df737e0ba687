//! Asks a coordinator whether it would take a tournament.

use matchfarm_client::error::bad_input;
use matchfarm_client::output;
use matchfarm_core::extras::Extras;
use matchfarm_proto::v1::{self, PreviewTournamentRequest};

use super::{Need, with_client};
use crate::{Global, exit};

/// Previews the tournament, so that a refusal comes before any file is uploaded or a data folder is
/// created.
pub fn check(global: &Global, tournament: &v1::Tournament) -> anyhow::Result<()> {
    // A class has `hold_cores` by default, and an older coordinator could always play one.
    let only_holds_cores = || {
        let mut extras = tournament.extras.clone().unwrap_or_default();
        extras.hold_cores = false;
        Extras::try_from(extras).is_ok_and(|rest| rest.is_empty())
    };
    match is_too_old(global, tournament)? {
        true if only_holds_cores() => {
            output::warn("the coordinator is too old to have brains held to their cores");
            Ok(())
        }
        true => Err(bad_input(
            "the coordinator is too old for some of these settings; upgrade it",
        )),
        false => Ok(()),
    }
}

/// Whether the coordinator would ignore the tournament's extras. An error is its refusal.
pub fn is_too_old(global: &Global, tournament: &v1::Tournament) -> anyhow::Result<bool> {
    let request = PreviewTournamentRequest {
        tournament: Some(tournament.clone()),
        origin: None,
    };
    let previewed = with_client(global, Need::Read, async |client| {
        Ok(client.admin().preview_tournament(request).await?)
    });
    match previewed {
        Ok(preview) => Ok(tournament.extras.is_some() && !preview.get_ref().knows_extras),
        Err(error) if exit::is_mistake(&error) => Err(error),
        // Any other error will come up again when the tournament is created, if it still applies.
        Err(_) => Ok(false),
    }
}
