//! A page of titled sections, as HTML, as text and as files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use demoshape_demonstrations::{Error as FileError, read_text, write_file};
use maud::{DOCTYPE, Html, html};

use super::canvas::Figure;
use demoshape_experiments::Result;
use demoshape_experiments::config::MAX_TEXT;
use demoshape_experiments::text::{aligned, count};

pub(crate) const PAGE: &str = "report.html";

/// A report.
pub struct Page {
    /// Its title.
    pub title: String,
    /// What was run.
    pub introduction: String,
    /// Its parts, in order.
    pub sections: Vec<Section>,
}

/// Its parts appear in this order. Any but the title may be empty.
#[derive(Default)]
pub struct Section {
    /// Its title.
    pub title: String,
    /// The answer in a sentence.
    pub verdict: Option<String>,
    /// The text.
    pub paragraphs: Vec<String>,
    /// The headings, and then the rows.
    pub table: Vec<Vec<String>>,
    /// Its figures.
    pub figures: Vec<Figure>,
    /// Text to show as it is.
    pub listing: Option<String>,
}

/// A file's name, and what writes it.
pub(crate) type File<'a> = (&'a str, &'a dyn Fn(&mut dyn Write) -> io::Result<()>);

impl Page {
    /// One file that loads nothing and runs nothing. Its styles stay within it in a notebook.
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    link rel="icon" href="data:,";
                    style { (Html::from_already_escaped_const(include_str!("page.css"))) }
                }
                body {
                    main.demoshape {
                        h1 { (self.title) }
                        p.introduction { (self.introduction) }
                        @for section in &self.sections { (section.html()) }
                        footer { "demoshape " (env!("CARGO_PKG_VERSION")) }
                    }
                }
            }
        };
        page.into_string()
    }

    /// The figures of every section.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.figures)
    }

    /// Writes `others`, each figure and then the page. If any is in the way, none is written.
    /// A file that already holds the same bytes is not in the way, so equal work can start again.
    /// The figures of a page that is replaced go with it.
    pub fn write(&self, folder: &Path, overwrite: bool, others: &[File<'_>]) -> Result<()> {
        let failed = |cause| FileError::Io { verb: "write", path: folder.into(), cause };
        let mut files = Vec::new();
        for (name, write) in others {
            let mut bytes = Vec::new();
            write(&mut bytes).map_err(failed)?;
            files.push((folder.join(name), bytes));
        }
        let figures = self.figures().map(|it| (format!("{}.svg", it.name), it.svg.clone()));
        let texts = figures.chain([(PAGE.into(), self.html())]);
        files.extend(texts.map(|(name, text)| (folder.join(name), text.into_bytes())));
        let mut stale = figure_files(folder);
        stale.retain(|old| files.iter().all(|(new, _)| new != old));
        files.retain(|(path, bytes)| !holds(path, bytes));

        if let Some((path, _)) = files.iter().rfind(|(path, _)| !overwrite && path.exists()) {
            return Err(FileError::Exists(path.clone()).into());
        }
        fs::create_dir_all(folder).map_err(failed)?;
        for path in stale {
            fs::remove_file(&path).map_err(|cause| FileError::Io {
                verb: "remove",
                path,
                cause,
            })?;
        }
        for (path, bytes) in files {
            write_file(path, overwrite, |file| file.write_all(&bytes))?;
        }
        Ok(())
    }
}

pub(crate) fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number as f64), if number == 1 { "" } else { "s" })
}

fn embedded(name: &str, svg: &str) -> Html {
    html! { div.wide data-figure=(name) { (Html::from_already_escaped(svg.into())) } }
}

/// The files in `folder` that its page shows under their own names: not a user's edits or copies.
fn figure_files(folder: &Path) -> Vec<PathBuf> {
    let read = |path: &Path| path.is_file().then(|| read_text(path, MAX_TEXT).ok()).flatten();
    let Some(page) = read(&folder.join(PAGE)) else { return Vec::new() };
    let shown = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".svg")?;
        page.contains(&embedded(name, &read(&path)?).into_string()).then_some(path)
    };
    fs::read_dir(folder).into_iter().flatten().filter_map(|it| shown(it.ok()?.path())).collect()
}

/// Whether `path` is a file of just these bytes.
pub(crate) fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|content| content == bytes)
}

impl Section {
    /// A section with nothing in it yet.
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    fn html(&self) -> Html {
        html! {
            section {
                h2 { (self.title) }
                @if let Some(verdict) = &self.verdict { p.verdict { (verdict) } }
                @for paragraph in &self.paragraphs { p { (paragraph) } }
                @if let [headings, rows @ ..] = &self.table[..] {
                    div.wide { table {
                        thead { tr { @for heading in headings { th { (heading) } } } }
                        tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
                    } }
                }
                @for Figure { name, svg, caption } in &self.figures {
                    figure { (embedded(name, svg)) figcaption { (caption) } }
                }
                @if let Some(listing) = &self.listing { pre { (listing) } }
            }
        }
    }
}

/// The tables and verdicts, for a terminal.
impl fmt::Display for Page {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n{}", self.title, self.introduction)?;
        for Section { title, verdict, table, .. } in &self.sections {
            if !table.is_empty() {
                write!(formatter, "\n\n{title}\n\n{}", aligned(table))?;
            }
            if let Some(verdict) = verdict {
                write!(formatter, "\n\n{verdict}")?;
            }
        }
        Ok(())
    }
}
