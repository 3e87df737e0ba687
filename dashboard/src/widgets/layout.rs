//! The layout of every page: its head, its assets and the site's navigation.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::assets::ASSETS;
use crate::visitor::{Role, Visitor};

/// The tag by which a later export recognises an exported page.
pub(crate) const GENERATOR: &str = r#"<meta name="generator" content="matchfarm">"#;

pub(crate) struct Page {
    title: String,
    body: Markup,
    styles: Vec<&'static str>,
    scripts: Vec<&'static str>,
}

impl Page {
    pub(crate) fn new(title: impl Into<String>, body: Markup) -> Self {
        Self {
            title: title.into(),
            body,
            styles: vec!["site.css"],
            scripts: Vec::new(),
        }
    }

    /// A page with tables and plots of results.
    pub(crate) fn of_results(title: impl Into<String>, body: Markup) -> Self {
        Self::new(title, body)
            .style("board.css")
            .style("results.css")
    }

    /// Adds an ES module from the assets.
    pub(crate) fn script(mut self, name: &'static str) -> Self {
        self.scripts.push(name);
        self
    }

    pub(crate) fn style(mut self, name: &'static str) -> Self {
        self.styles.push(name);
        self
    }

    pub(crate) fn render(self, visitor: &Visitor) -> Markup {
        let scripts = html! {
            @for name in &self.scripts { script type="module" src={ "/assets/" (name) } {} }
        };
        self.frame("/assets/", scripts, header(visitor))
    }

    /// Renders the page for an exported site, with relative URLs. Browsers load no ES modules from
    /// `file:` URLs, so the scripts are loaded as classic scripts.
    pub(crate) fn render_exported(self) -> Markup {
        let head = html! {
            (PreEscaped(GENERATOR))
            @for name in &self.scripts { script defer src={ "assets/" (name) } {} }
        };
        let header = html! {
            header.site { a.brand href="index.html" { img src="assets/icon.svg" alt=""; "matchfarm" } }
        };
        self.frame("assets/", head, header)
    }

    /// Renders the page as one file that holds its styles and scripts, and may load nothing else.
    /// `tag` goes at the start of its head.
    pub(crate) fn render_alone(self, tag: &'static str) -> Markup {
        let policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
        let asset =
            |name: &str| PreEscaped(ASSETS.iter().find(|it| it.0 == name).map_or("", |it| it.1));
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    (PreEscaped(tag))
                    meta http-equiv="content-security-policy" content=(policy);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    @for name in &self.styles { style { (asset(name)) } }
                }
                body {
                    main { (self.body) }
                    @for name in &self.scripts { script { (asset(name)) } }
                }
            }
        }
    }

    fn frame(self, assets: &str, head: Markup, header: Markup) -> Markup {
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · matchfarm" }
                    link rel="icon" href={ (assets) "icon.svg" };
                    @for name in &self.styles {
                        link rel="stylesheet" href={ (assets) (name) };
                    }
                    (head)
                }
                body {
                    a.skip href="#main" { "Skip to the content" }
                    (header)
                    main #main { (self.body) }
                }
            }
        }
    }
}

fn header(visitor: &Visitor) -> Markup {
    let own: &[_] = match visitor.role() {
        Some(Role::Admin) => &[("/new", "New tournament"), ("/entries", "Entries")],
        Some(Role::Entrant) => &[("/entry", "My brain")],
        _ => &[],
    };
    let public = [
        ("/", "Overview"),
        ("/games", "Games"),
        ("/ladder", "Ladder"),
        ("/play", "Play"),
    ];
    let folder = visitor.path.split(['/', '?']).nth(1);
    let is_here = |path: &str| folder == path.strip_prefix('/');
    html! {
        header.site {
            a.brand href="/" { img src="/assets/icon.svg" alt=""; "matchfarm" }
            nav aria-label="Main" {
                @for (path, label) in public.iter().chain(own).chain(&[("/help", "Help")]) {
                    a href=(path) aria-current=[is_here(path).then_some("page")] { (label) }
                }
            }
            @if let Some(signed_in) = &visitor.signed_in {
                form.account method="post" action="/sign-out" {
                    span.muted { (signed_in.name) }
                    button.button { "Sign out" }
                }
            } @else {
                a.account href=(visitor.sign_in_path()) { "Sign in" }
            }
        }
    }
}
