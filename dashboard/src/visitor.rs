//! The visitor who made a request, and the checks of their role.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
pub(crate) use matchfarm_coordinator::Role;
use matchfarm_proto::Client;
use matchfarm_proto::v1::IdentifyTokenRequest;
use tonic::Code;

use crate::error::{PageError, PageResult};
use crate::links::with_query;

/// The default visitor has not signed in.
#[derive(Clone, Default)]
pub(crate) struct Visitor {
    pub signed_in: Option<SignedIn>,
    /// The path and query of a GET request. It is empty for other methods.
    pub path: String,
}

#[derive(Clone)]
pub(crate) struct SignedIn {
    /// For a member of a team, the team's name.
    pub name: String,
    /// That member's own name.
    pub member: Option<String>,
    pub role: Role,
    /// A client with the visitor's own token. Use it for every change and for all private data.
    pub client: Client,
}

impl SignedIn {
    /// Asks the coordinator each time, so that revoking a token takes effect at once.
    pub(crate) async fn with_token(admin: &Client, token: &str) -> PageResult<Self> {
        let unknown = || PageError::unauthorized("that token is unknown or has been revoked");
        let client = admin.with_token(token).ok_or_else(unknown)?;
        let secret = token.to_owned();
        let request = IdentifyTokenRequest { secret };
        let holder = match admin.tokens().identify_token(request).await {
            Err(status) if matches!(status.code(), Code::NotFound | Code::InvalidArgument) => {
                return Err(unknown());
            }
            answer => answer?.into_inner(),
        };
        let role = holder.role.parse().ok().filter(|it| *it != Role::Worker);
        let role = role.ok_or_else(|| {
            PageError::forbidden("that is a worker's token; use an admin, entrant or viewer token")
        })?;
        let (name, member) = (holder.name, holder.member);
        Ok(Self {
            name,
            member,
            role,
            client,
        })
    }
}

impl Visitor {
    pub(crate) fn admin(&self) -> PageResult<&SignedIn> {
        self.in_role(Role::Admin)
    }

    pub(crate) fn entrant(&self) -> PageResult<&SignedIn> {
        self.in_role(Role::Entrant)
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.role() == Some(Role::Admin)
    }

    pub(crate) fn role(&self) -> Option<Role> {
        self.signed_in.as_ref().map(|signed_in| signed_in.role)
    }

    fn in_role(&self, needed: Role) -> PageResult<&SignedIn> {
        match &self.signed_in {
            Some(signed_in) if signed_in.role == needed => Ok(signed_in),
            Some(SignedIn { name, role, .. }) => Err(PageError::forbidden(format_args!(
                "this takes an {needed} token, and {name:?} has the role {role}"
            ))),
            None => Err(PageError::unauthorized(format_args!(
                "this takes an {needed} token"
            ))),
        }
    }

    /// The URL of the sign-in page, which redirects back to the current page afterwards.
    pub(crate) fn sign_in_path(&self) -> String {
        let comes_back = self.path.len() > 1 && !self.path.starts_with("/sign-");
        with_query("/sign-in", [("next", comes_back.then_some(&self.path))])
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(parts.extensions.get().cloned().unwrap_or_default())
    }
}
