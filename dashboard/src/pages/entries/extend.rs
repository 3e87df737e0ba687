//! The form with which the organiser gives one entrant a later deadline.

use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::{Client, v1};
use maud::{Markup, html};
use serde::Deserialize;

use super::open::read_deadline;
use crate::error::{PageError, PageResult};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ExtensionForm {
    entrant: String,
    until: String,
    time_zone: String,
    note: String,
}

impl ExtensionForm {
    /// Grants the extension, and returns the coordinator's warnings.
    pub(crate) async fn submit(
        &self,
        client: &Client,
        tournament: &str,
    ) -> PageResult<Vec<String>> {
        let until = (!self.until.eq_ignore_ascii_case("none"))
            .then(|| read_deadline(&self.until, &self.time_zone));
        let until_ms = until
            .transpose()
            .map_err(|why| PageError::bad_request(format!("Until: {why}")))?;
        let entrant = self.entrant.clone();
        let request = v1::CorrectTournamentRequest {
            tournament: tournament.to_owned(),
            correction: Some(Correction::Extend(v1::Extending { entrant, until_ms })),
            note: Some(self.note.clone()),
            ..Default::default()
        };
        Ok(client
            .admin()
            .correct_tournament(request)
            .await?
            .into_inner()
            .warnings)
    }

    pub(crate) fn render(&self, tournament: u64, entrants: &[&v1::Token]) -> Markup {
        html! {
            form.card.entry-extend method="post" action={ "/entries?tournament=" (tournament) } {
                h2 { "Give an extension" }
                div {
                    label.field {
                        "Entrant"
                        select name="entrant" required {
                            option value="" { "Choose…" }
                            @for token in entrants {
                                option value=(token.name) selected[token.name == self.entrant] { (token.name) }
                            }
                        }
                    }
                    label.field { "Until" input name="until" value=(self.until) required placeholder="2030-03-01 17:00, or none"; }
                    label.field { "Time zone" input name="time_zone" value=(self.time_zone) placeholder="the coordinator's"; }
                    label.field { "Note, which is public" input name="note" value=(self.note); }
                }
                button.button.primary { "Extend" }
            }
        }
    }
}
