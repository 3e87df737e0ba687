//! `matchfarm token`: creates, lists and revokes the tokens that give access to a coordinator.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Subcommand;
use matchfarm_client::error::{bad_input, existing};
use matchfarm_client::output::{self, Cell, Column, Format, Rows};
use matchfarm_core::input::text;
use matchfarm_core::limits::MAX_NAME;
use matchfarm_proto::v1::{
    CreateTokenRequest, ListTokensRequest, RevokeTokenRequest, Setting, Token,
};
use matchfarm_proto::{Client, required};

use super::class_list::{self, Class, teams};
use crate::Global;
use crate::farm::{self, Need};
use crate::flags::TableFlags;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token and print its join URL, the value for --coordinator
    Create(Create),
    /// List the tokens, without their secrets
    List(TableFlags),
    /// Withdraw a token and cut the connections that use it
    Revoke {
        /// The token's number, name or join URL
        token: String,
    },
}

#[derive(clap::Args)]
struct Create {
    /// An admin does anything, a worker plays games, an entrant or viewer reads results
    #[arg(
        long,
        value_parser = ["admin", "worker", "entrant", "viewer"],
        ignore_case = true,
        required_unless_present = "names"
    )]
    role: Option<String>,
    /// Whose it is [default: the role and a number]
    #[arg(long, conflicts_with = "names")]
    name: Option<String>,
    /// Print a sign-in link for each entrant of a class list: a name a line, or CSV with a name column
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// The entrant's team, whose members share one entry
    #[arg(long, value_name = "NAME", conflicts_with = "names")]
    team: Option<String>,
    /// Put the students in the teams of the class list's team or group column
    #[arg(long, requires = "names")]
    teams: bool,
    /// Print the link that signs a browser in to the dashboard, in place of the join URL
    #[arg(long)]
    link: bool,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    match args.action {
        Action::Create(args) => create(args, global),
        Action::List(table) => list(table.format(global)?, global),
        Action::Revoke { token } => revoke(token, global),
    }
}

fn create(args: Create, global: &Global) -> anyhow::Result<()> {
    let format = args.table.format(global)?;
    let role = args.role.map_or("entrant".to_owned(), |r| r.to_lowercase());
    if args.link && role == "worker" {
        return Err(bad_input("a worker has no sign-in link; leave out --link"));
    }
    let length = (args.name.as_ref()).map(|name| name.trim().chars().count());
    if length.is_some_and(|length| !(1..=MAX_NAME).contains(&length)) {
        return Err(bad_input(format!(
            "--name takes 1 to {MAX_NAME} characters"
        )));
    }
    let class = args.names.as_deref().map(read_class).transpose()?;
    let class = class
        .map(|class| requests(class, &role, args.teams))
        .transpose()?;
    let has_teams = class.iter().flatten().any(|it| it.team.is_some());
    let single = CreateTokenRequest {
        role,
        name: args.name,
        team: args.team,
        ids: Vec::new(),
    };
    farm::with_client(global, Need::Add, async |client| {
        let columns = [
            Column::from("name"),
            Column::from("role").shown_if(false),
            Column::from("id").shown_if(false),
            Column::from("url").shown_if(false),
            Column::titled("link", "url"),
            Column::from("team").shown_if(has_teams),
            Column::from("identifier").shown_if(false),
            Column::from("email").shown_if(false),
        ];
        let issue = async |request: CreateTokenRequest| -> anyhow::Result<(String, [Cell; 8])> {
            let mut ids = request.ids.iter().map(|it| it.value.clone());
            let (id, email) = (ids.clone().next(), ids.rfind(|it| it.contains('@')));
            let is_in_team = request.team.is_some();
            let response = client.tokens().create_token(request).await?.into_inner();
            let token = required(response.token, "token")?;
            if is_in_team && token.team.is_none() {
                output::warn("the coordinator is too old for teams, so this entrant is in none");
            }
            if response.uploads_taken_over > 0 {
                output::note(output::safe_line(&format!(
                    "{} keeps the {} that its revoked token made for open tournaments.",
                    token.team.as_ref().unwrap_or(&token.name),
                    output::count(response.uploads_taken_over, "upload")
                )));
            }
            let (url, link) = (response.join_url, response.sign_in_link);
            if args.link && link.is_none() {
                output::warn("the coordinator has no dashboard, so this is the join URL");
            }
            let for_people = link.as_ref().unwrap_or(&url).clone();
            let cells = [
                token.name.into(),
                token.role.into(),
                token.id.into(),
                (&url).into(),
                Cell::from(link).shown_as(&for_people),
                token.team.into(),
                id.into(),
                email.into(),
            ];
            Ok((if args.link { for_people } else { url }, cells))
        };
        let requests = match (class, format) {
            (Some(class), _) => without_tokens(client, class).await?,
            (None, Format::Csv) => vec![single],
            (None, Format::Text) => return Ok(output::print_line(issue(single).await?.0)?),
            (None, Format::Json) => {
                let (_, cells) = issue(single).await?;
                return Ok(output::print_json(&Column::object(&columns, cells))?);
            }
        };
        // A token's secret is shown only once, so the tokens made so far are printed even after an
        // error.
        let mut rows = Rows::new(format, columns);
        let issued = async {
            for request in requests {
                rows.push(issue(request).await?.1)?;
            }
            Ok(())
        };
        let outcome = issued.await;
        rows.finish()?;
        outcome
    })
}

fn read_class(path: &Path) -> anyhow::Result<Class> {
    existing(path)?;
    let read = || -> anyhow::Result<_> {
        let bytes = std::fs::read(path)?;
        ensure!(
            !bytes.starts_with(b"PK\x03\x04"),
            "it is a workbook or a zip; save the list as CSV"
        );
        Ok(class_list::read(&text::decode(&bytes)?)?)
    };
    read().map_err(|error| bad_input(format!("{}: {error}", path.display())))
}

/// A request for each student of a class.
fn requests(class: Class, role: &str, in_teams: bool) -> anyhow::Result<Vec<CreateTokenRequest>> {
    let mut teams = teams::of(&class);
    let names: HashSet<&String> = teams.iter().flatten().collect();
    let namesake = class.students.iter().find(|it| names.contains(&it.name));
    match (&class.group_heading, namesake) {
        (Some(heading), _) if !in_teams => {
            if role == "entrant" && !names.is_empty() {
                output::note(output::safe_line(&format!(
                    "The column {heading:?} is ignored, so each student enters alone. With --teams, \
                     new tokens would be in its teams."
                )));
            }
            teams.fill(None);
        }
        (None, _) if !in_teams => {}
        (None, _) => return Err(bad_input("--teams needs a column called team or group")),
        (_, Some(namesake)) => {
            return Err(bad_input(format!(
                "{:?} is the name of a student and of a team; rename the team",
                namesake.name
            )));
        }
        (Some(heading), None) => output::note(output::safe_line(&format!(
            "The column {heading:?} makes {}. The members of each share one entry.",
            output::count(names.len() as u64, "team")
        ))),
    }
    let id = |(name, value)| Setting { name, value };
    let requests = class
        .students
        .into_iter()
        .zip(teams)
        .map(|(student, team)| CreateTokenRequest {
            role: role.to_owned(),
            name: Some(student.name),
            team,
            ids: student.ids.into_iter().map(id).collect(),
        });
    Ok(requests.collect())
}

async fn tokens(client: &Client) -> anyhow::Result<Vec<Token>> {
    let response = client.tokens().list_tokens(ListTokensRequest {}).await?;
    Ok(response.into_inner().tokens)
}

/// Leaves out students who already have a token, so that the same list can be given again after it
/// has grown.
async fn without_tokens(
    client: &Client,
    mut class: Vec<CreateTokenRequest>,
) -> anyhow::Result<Vec<CreateTokenRequest>> {
    let valid = tokens(client).await?.into_iter().filter(|t| !t.revoked);
    let holders: HashMap<String, Token> = valid.map(|it| (it.name.clone(), it)).collect();
    class.retain(|request| {
        let id = request.ids.first().map(|it| &it.value);
        let has_id = |token: &&Token| token.ids.iter().any(|it| Some(&it.value) == id);
        // The student may have got a token before a namesake joined the list.
        let plain = id.and_then(|id| request.name().strip_suffix(&format!(" ({id})")));
        let earlier = plain.and_then(|name| holders.get(name)).filter(has_id);
        let Some(Token { name, team, .. }) = holders.get(request.name()).or(earlier) else {
            return true;
        };
        match request.team.as_ref().filter(|_| request.team != *team) {
            Some(new) => output::warn(output::safe_line(&format!(
                "{name} already has a token, which is not in {new}; revoke it and give the list again"
            ))),
            None => output::note(format_args!("{name} already has a token; revoke it to make another.")),
        }
        false
    });
    Ok(class)
}

const COLUMNS: [&str; 6] = ["id", "name", "role", "created_at", "revoked", "team"];

fn cells(token: Token) -> [Cell; 6] {
    [
        token.id.into(),
        token.name.into(),
        token.role.into(),
        Cell::moment(token.created_at_ms),
        Cell::from(token.revoked).shown_as(if token.revoked { "yes" } else { "" }),
        token.team.into(),
    ]
}

fn list(format: Format, global: &Global) -> anyhow::Result<()> {
    farm::with_client(global, Need::Read, async |client| {
        let tokens = tokens(client).await?;
        let has_teams = tokens.iter().any(|token| token.team.is_some());
        let column = |key| Column::from(key).shown_if(key != "team" || has_teams);
        let mut rows = Rows::new(format, COLUMNS.map(column));
        for token in tokens {
            rows.push(cells(token))?;
        }
        if rows.finish()? == 0 {
            output::note("No tokens yet. `matchfarm token create --role worker` makes one.");
        }
        Ok(())
    })
}

fn revoke(token: String, global: &Global) -> anyhow::Result<()> {
    farm::with_client(global, Need::Change, async |client| {
        let request = RevokeTokenRequest { token };
        let response = client.tokens().revoke_token(request).await?;
        let token = required(response.into_inner().token, "token")?;
        if global.json {
            output::print_json(&Column::object(&COLUMNS.map(Column::from), cells(token)))?;
        } else {
            let Token { id, role, name, .. } = token;
            let line = format!("Revoked {role} token {id} ({name}).");
            output::print_line(output::safe_line(&line))?;
        }
        Ok(())
    })
}
