//! Access control: tokens, their roles, and the check at the start of every call.

use std::collections::HashMap;
use std::sync::Arc;

use matchfarm_proto::v1;
use parking_lot::RwLock;
use tokio_util::sync::CancellationToken;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use crate::error::{Error, Result};

/// Whether a connection is safe for tokens. Every request carries its connection's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privacy {
    /// Encrypted, or on loopback.
    Private,
    /// Neither. It serves only reflection and health checks, which Kubernetes cannot encrypt.
    Exposed,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Admin,
    Worker,
    Entrant,
    Viewer,
}

#[derive(Debug, Clone)]
pub(crate) struct Caller {
    /// The token's number, or 0 for the data folder's owner. A member of a team has the team's
    /// number and name.
    pub token: u64,
    pub name: String,
    /// That member's own name.
    pub member: Option<String>,
    pub role: Role,
    revoked: CancellationToken,
}

/// The valid tokens, by the hashes of their secrets.
#[derive(Clone, Default)]
pub(crate) struct Tokens(Arc<RwLock<HashMap<String, Caller>>>);

pub fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 20]>())
}

/// A fast hash is enough, because secrets are long and random.
pub(crate) fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_hex().to_string()
}

impl Caller {
    pub(crate) fn of<T>(request: &Request<T>) -> Result<Self> {
        let caller = request.extensions().get::<Self>().cloned();
        caller.ok_or_else(|| Error::Denied("the call has no token".into()))
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.role == Role::Admin
    }

    pub(crate) fn require(&self, roles: &[Role]) -> Result<()> {
        if self.is_admin() || roles.contains(&self.role) {
            return Ok(());
        }
        let needed = roles.first().map_or_else(
            || "an admin".to_owned(),
            |role| format!("a {role} or admin"),
        );
        let advice = match self.role {
            Role::Entrant if roles == [Role::Worker] => {
                "; an entrant plays with `matchfarm connect`"
            }
            _ => "",
        };
        Err(Error::Denied(format!(
            "this takes {needed} token, and {:?} has the role {}{advice}",
            self.name, self.role
        )))
    }

    /// Runs a long call, and cancels it if the token is revoked meanwhile.
    pub(crate) async fn while_valid<T>(
        &self,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let outcome = self.revoked.run_until_cancelled(work).await;
        outcome.unwrap_or_else(|| Err(Status::unauthenticated("the token has been revoked")))
    }
}

impl Tokens {
    pub(crate) fn add(&self, token: &v1::Token, hash: String) -> Result<()> {
        let caller = Caller {
            token: token.team_id.unwrap_or(token.id),
            name: token.team.as_ref().unwrap_or(&token.name).clone(),
            member: token.team.is_some().then(|| token.name.clone()),
            role: token.role.parse().map_err(Error::damaged)?,
            revoked: CancellationToken::new(),
        };
        self.0.write().insert(hash, caller);
        Ok(())
    }

    pub(crate) fn revoke(&self, hash: &str) {
        if let Some(caller) = self.0.write().remove(hash) {
            caller.revoked.cancel();
        }
    }

    pub(crate) fn holder_of(&self, secret: &str) -> Option<Caller> {
        self.0.read().get(&hash(secret)).cloned()
    }

    /// An interceptor that lets in admins and `roles`. It runs before the request's body is read.
    pub(crate) fn gate(&self, roles: &'static [Role]) -> impl Interceptor + Clone + use<> {
        let tokens = self.clone();
        move |mut request: Request<()>| {
            if request.extensions().get() != Some(&Privacy::Private) {
                return Err(Status::unauthenticated(
                    "beyond loopback, only health checks and reflection are answered without TLS",
                ));
            }
            let header = request.metadata().get("authorization");
            let header = header.and_then(|value| value.to_str().ok());
            let Some(secret) = header.and_then(|header| header.strip_prefix("Bearer ")) else {
                return Err(Status::unauthenticated(
                    "every call needs a token from `matchfarm token create`",
                ));
            };
            let caller = tokens.holder_of(secret).ok_or_else(|| {
                Status::unauthenticated("the token is unknown or has been revoked")
            })?;
            caller.require(roles)?;
            request.extensions_mut().insert(caller);
            Ok(request)
        }
    }
}
