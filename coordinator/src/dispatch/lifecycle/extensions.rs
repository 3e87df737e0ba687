//! Giving one entrant of an open tournament a later deadline.

use matchfarm_core::input::suggest;
use matchfarm_core::input::text::normal_name;
use matchfarm_core::input::units::moment_text;
use matchfarm_proto::v1;

use crate::entries::open;
use crate::error::{Error, Result, ensure};
use crate::store::{Store, TournamentHeader};

pub(crate) struct CheckedExtension {
    token: u64,
    name: String,
    until_ms: Option<i64>,
    pub warnings: Vec<String>,
}

/// Finds a valid entrant by name, pseudonym or course-site ID. A member stands for their team.
fn find_entrant(store: &Store, typed: &str) -> Result<v1::Token> {
    let mut tokens = store.entrant_tokens()?;
    tokens.retain(|it| !it.revoked);
    let name = store
        .real_name(typed)?
        .unwrap_or_else(|| normal_name(typed));
    let is_alias = |token: &&v1::Token| {
        token.name.to_lowercase() == name.to_lowercase()
            || token.ids.iter().any(|it| it.value == name)
    };
    let aliases: Vec<_> = tokens.iter().filter(is_alias).collect();
    let only_alias = aliases.first().copied().filter(|_| aliases.len() == 1);
    let found = tokens.iter().find(|it| it.name == name).or(only_alias);
    found.cloned().ok_or_else(|| {
        let names: Vec<&str> = tokens.iter().map(|it| &*it.name).collect();
        Error::NotFound(format!(
            "there is no entrant {typed:?}; {}",
            suggest::hint(&name, &names)
        ))
    })
}

impl CheckedExtension {
    pub(crate) fn new(
        store: &Store,
        header: &TournamentHeader,
        asked: v1::Extending,
        now_ms: i64,
    ) -> Result<Self> {
        open::ensure_open(header)?;
        let id = header.id;
        let deadline = header.extras.deadline.ok_or_else(|| {
            Error::Invalid(format!(
                "tournament {id} has no deadline, so no upload is late"
            ))
        })?;
        ensure(asked.until_ms.is_none_or(|until| until > deadline), || {
            format!(
                "an extension must end after the deadline, which is {}",
                moment_text(deadline)
            )
        })?;
        let token = find_entrant(store, &asked.entrant)?;
        let mut warnings =
            Vec::from_iter(asked.until_ms.and_then(|it| open::past_warning(it, now_ms)));
        if let Some(team) = &token.team {
            warnings.push(format!(
                "{} is in {team}, so this applies to the whole team",
                token.name
            ));
        }
        warnings.extend(open::closed_warning(header));
        Ok(Self {
            token: token.team_id.unwrap_or(token.id),
            name: token.team.unwrap_or(token.name),
            until_ms: asked.until_ms,
            warnings,
        })
    }

    /// Stores it, and returns the text for the audit trail, which is public.
    pub(crate) fn apply(self, store: &Store, header: &TournamentHeader) -> Result<String> {
        store.set_extension(header.id, self.token, self.until_ms)?;
        store.mark_late(header, Some(self.token))?;
        let name = store.playing_name(header, &self.name)?;
        Ok(match self.until_ms {
            Some(until) => format!("{name} may upload until {}", moment_text(until)),
            None => format!("{name} has no extension"),
        })
    }
}
