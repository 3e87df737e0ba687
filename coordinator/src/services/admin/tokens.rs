//! `TokenService`: creating, listing and revoking tokens.

use matchfarm_core::input::suggest;
use matchfarm_proto::v1::token_service_server::TokenService;
use matchfarm_proto::{JoinUrl, sign_in_link, v1};
use strum::VariantNames;
use tonic::{Request, Response};

use crate::access::{self, Role};
use crate::admission::check_name;
use crate::dispatch::Dispatcher;
use crate::error::{Error, Result, ensure};
use crate::services::{Reply, Services};
use crate::store::Store;

/// Finds a token and its hash by number, name or join URL. Of two with one name, the valid one wins.
fn find(store: &Store, text: &str) -> Result<(v1::Token, String)> {
    let (mut tokens, text) = (store.tokens()?, text.trim());
    let of_url = text.parse().map(|url: JoinUrl| access::hash(&url.token));
    let number = text.trim_start_matches('#').parse().ok();
    let numbered = (tokens.iter())
        .position(|(token, hash)| Some(token.id) == number || Ok(hash) == of_url.as_ref());
    let named = tokens.iter().rposition(|(token, _)| token.name == text);
    if let Some((one, other)) = numbered.zip(named).filter(|(one, other)| one != other)
        && !(tokens[other].0.revoked || text.starts_with('#'))
    {
        let [one, other] = [one, other].map(|index| &tokens[index].0);
        return Err(Error::Invalid(format!(
            "{text} is the number of {:?} and the name of another token; \
             write '#{}' for the first, or '#{}' for the second",
            one.name, one.id, other.id
        )));
    }
    if let Some(found) = numbered.or(named) {
        return Ok(tokens.swap_remove(found));
    }
    let valid = tokens.iter().filter(|(token, _)| !token.revoked);
    let names: Vec<&str> = valid.map(|(token, _)| &*token.name).collect();
    let hint = suggest::hint(text, &names);
    // Do not quote a text that may be a damaged join URL, since it could hold a secret.
    Err(Error::NotFound(match text.contains('@') {
        true => format!("no token has that name or join URL; {hint}"),
        false => format!("there is no token {text:?}; {hint}"),
    }))
}

/// The number of the team with this name, which is made if it is new.
fn team_id(store: &Store, name: &str, now_ms: i64) -> Result<u64> {
    if let Some(id) = store.find_team(name)? {
        return Ok(id);
    }
    ensure(!store.has_valid_token(name)?, || {
        format!("the team {name:?} has the name of another token; give the team its own name")
    })?;
    let (role, hash) = (
        Role::Entrant.to_string(),
        access::hash(&access::new_secret()),
    );
    Ok(store.insert_token(Some(name), &role, &hash, now_ms)?.id)
}

/// A student who has lost a link gets a new token, and must not lose their uploads by that.
fn take_over_uploads(dispatcher: &mut Dispatcher, token: u64) -> Result<u64> {
    let count = dispatcher.store().take_over_uploads(token)?;
    if count > 0 {
        // Revoking cancelled their checks.
        let mut pending = dispatcher.store().pending_entries()?;
        pending.retain(|entry| entry.token == token);
        (pending.into_iter()).try_for_each(|entry| dispatcher.check_entry(entry))?;
    }
    Ok(count)
}

#[tonic::async_trait]
impl TokenService for Services {
    async fn create_token(
        &self,
        request: Request<v1::CreateTokenRequest>,
    ) -> Reply<v1::CreateTokenResponse> {
        let v1::CreateTokenRequest {
            role,
            name,
            team,
            ids,
        } = request.into_inner();
        let unknown = |_| {
            let hint = suggest::hint(&role, Role::VARIANTS);
            Error::Invalid(format!("{role:?} is no role; {hint}"))
        };
        let role: Role = role.parse().map_err(unknown)?;
        let name = name.map(|name| name.trim().to_owned());
        name.iter()
            .try_for_each(|name| check_name("a token", name))?;
        let team = team.map(|team| team.trim().to_owned());
        team.iter().try_for_each(|it| check_name("a team", it))?;
        ensure(
            team.is_none() || role == Role::Entrant,
            || "only an entrant can be in a team",
        )?;
        ensure(
            team.is_none() || team != name,
            || "a team needs another name than its member",
        )?;
        let (writer, secret) = (self.writer()?, access::new_secret());
        let hash = access::hash(&secret);
        let storing = writer.event_loop.call(move |dispatcher| {
            let store = dispatcher.store();
            if let Some(name) = &name
                && store.has_valid_token(name)?
            {
                return Err(Error::Invalid(format!(
                    "there is a token named {name:?} already; revoke it first"
                )));
            }
            let now_ms = dispatcher.now().wall_ms;
            let team_id = team.as_ref().map(|it| team_id(store, it, now_ms));
            let token = v1::Token {
                team_id: team_id.transpose()?,
                team,
                ids,
                ..store.insert_token(name.as_deref(), &role.to_string(), &hash, now_ms)?
            };
            store.save_student(&token)?;
            let taken_over = take_over_uploads(dispatcher, token.team_id.unwrap_or(token.id))?;
            Ok((token, taken_over))
        });
        let (token, uploads_taken_over) = storing.await?;
        self.tokens.add(&token, access::hash(&secret))?;
        let dashboard = writer.dashboard.as_ref().filter(|_| role != Role::Worker);
        let sign_in_link = dashboard.map(|dashboard| sign_in_link(dashboard, &secret));
        let url = JoinUrl {
            token: secret,
            ..writer.join_url.clone()
        };
        Ok(Response::new(v1::CreateTokenResponse {
            token: Some(token),
            join_url: url.reveal(),
            sign_in_link,
            uploads_taken_over,
        }))
    }

    async fn identify_token(
        &self,
        request: Request<v1::IdentifyTokenRequest>,
    ) -> Reply<v1::IdentifyTokenResponse> {
        let holder = self.tokens.holder_of(&request.into_inner().secret);
        let holder = holder
            .ok_or_else(|| Error::NotFound("the token is unknown or has been revoked".into()))?;
        Ok(Response::new(v1::IdentifyTokenResponse {
            name: holder.name,
            role: holder.role.to_string(),
            member: holder.member,
        }))
    }

    async fn list_tokens(
        &self,
        _: Request<v1::ListTokensRequest>,
    ) -> Reply<v1::ListTokensResponse> {
        let tokens = self.read(Store::tokens).await?;
        let tokens = tokens.into_iter().map(|(token, _)| token).collect();
        Ok(Response::new(v1::ListTokensResponse { tokens }))
    }

    async fn revoke_token(
        &self,
        request: Request<v1::RevokeTokenRequest>,
    ) -> Reply<v1::RevokeTokenResponse> {
        let (text, tokens) = (request.into_inner().token, self.tokens.clone());
        let revoking = self.writer()?.event_loop.call(move |dispatcher| {
            let (token, hash) = find(dispatcher.store(), &text)?;
            // Revoke in memory first. That must take effect even if the commit fails.
            tokens.revoke(&hash);
            for (member, hash) in dispatcher.store().tokens()? {
                if member.team_id == Some(token.id) {
                    tokens.revoke(&hash);
                }
            }
            dispatcher.store().revoke_token(token.id)?;
            dispatcher.cancel_checks_of(token.id);
            Ok(v1::Token {
                revoked: true,
                ..token
            })
        });
        let token = Some(revoking.await?);
        Ok(Response::new(v1::RevokeTokenResponse { token }))
    }
}
