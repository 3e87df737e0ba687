//! An entrant's uploads and games, and the organiser's view of everyone's uploads.

pub(crate) mod connect;
pub(crate) mod extend;
pub(crate) mod form;
pub(crate) mod games;
pub(crate) mod open;
pub(crate) mod own;
mod report;
pub(crate) mod roster;

use matchfarm_client::referee::fetch_titles;
use matchfarm_proto::{Client, required, v1};
use maud::Markup;

use crate::error::PageResult;
use crate::visitor::Visitor;
use crate::widgets::layout::Page;

fn page(title: &str, body: Markup, visitor: &Visitor) -> Markup {
    let page = Page::new(title, body).style("entries.css");
    page.script("entries.js")
        .script("local-times.js")
        .render(visitor)
}

pub(crate) async fn list_entries(client: &Client, latest: bool) -> PageResult<Vec<v1::Entry>> {
    let request = v1::ListEntriesRequest { latest };
    let response = client.entries().list_entries(request).await?;
    let entries = response.into_inner().entries;
    fetch_titles(client, entries.iter().map(|it| &*it.game).collect()).await;
    Ok(entries)
}

async fn get_entry(client: &Client, id: u64) -> PageResult<v1::Entry> {
    let request = v1::GetEntryRequest { id };
    let response = client.entries().get_entry(request).await?;
    let entry = required(response.into_inner().entry, "entry")?;
    fetch_titles(client, vec![&entry.game]).await;
    Ok(entry)
}
