//! The web pages of a matchfarm coordinator: results, live boards, replays, forms for organisers
//! and entrants, and games against people.
//!
//! The dashboard is a gRPC client of the coordinator, like the command line. [`Site`] serves it,
//! and [`export_site`] writes one tournament's pages to a folder.
//!
//! | Part | Holds |
//! | --- | --- |
//! | `routes` | Every URL with its handler. Start here. |
//! | `pages/` | The handlers, by the part of the site that they serve. |
//! | `widgets/` | Markup that pages share: boards, plots, tables and the layout. |
//! | `http/` | Connections, limits, authentication, and reading forms. |
//! | `reads` | Throttled, cached and redacted reads of results. |
//! | `links/` | The URLs of pages, both served and exported. |
//! | `os/` | The calls to the operating system. |
//!
//! The scripts and stylesheets are in the crate's `assets/` folder.

#![warn(unreachable_pub)]

mod app;
mod assets;
mod compat;

mod error;
mod http;
mod links;
mod os;
mod pages;
mod reads;
mod routes;
mod rules;
mod site;
mod visitor;
mod widgets;

pub use compat::plot;
pub use http::hosts::Origin;
#[doc(hidden)]
pub use pages::grades::feedback::{FEEDBACK_TAG, Feedback};
pub use pages::help::Manual;
pub use pages::static_site::export_site;
pub use site::{Serving, Site, SiteOptions};
#[doc(hidden)]
pub use widgets::referee::check_picture;
