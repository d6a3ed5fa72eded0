//! Where `record` and `render` write, and their report of it.

use std::path::{PathBuf, is_separator};

use serde_json::{Value, json};

use super::Status;
use super::terminal::{Terminal, complain, remark};
use crate::error::{Result, bail};
use crate::harness::Output;
use crate::report::printable;
use crate::trace::{CutShort, Header};

#[derive(clap::Args)]
pub struct Destination {
    /// A file, or a folder that gets one file for each item
    #[arg(short, long, value_name = "PATH")]
    pub output: PathBuf,
    /// Replace files that exist
    #[arg(long)]
    pub force: bool,
}

/// An item's id, its file, and whether that was written.
pub type Written = (String, PathBuf, Result<Shortfalls>);

/// What the user must know of a run whose file was written.
#[derive(Default)]
pub struct Shortfalls {
    caveats: Vec<String>,
    cut_short: Option<CutShort>,
}

impl Shortfalls {
    pub fn of(header: &Header) -> Self {
        Self { caveats: header.caveats.clone(), cut_short: header.cut_short.clone() }
    }

    /// Prints them, and gives the exit status.
    pub fn tell(&self, id: &str) -> Status {
        self.caveats.iter().for_each(|caveat| remark(&format!("note: item {id}: {caveat}")));
        let Some(cut) = &self.cut_short else { return Status::Same };
        complain(&format_args!("item {id}: {cut}; what it played until then was written"));
        Status::Trouble
    }
}

impl Destination {
    /// Whether the path means a folder. `is_file_name` says that its ending names a format.
    pub fn is_folder(&self, is_file_name: bool, items: usize) -> Result<bool> {
        let path = &self.output;
        let is_folder = path.is_dir()
            || path.to_string_lossy().ends_with(is_separator)
            || (!is_file_name && !path.exists() && (items > 1 || path.extension().is_none()));
        if items > 1 && !is_folder {
            bail!(
                Usage,
                "{}: {items} items do not fit one file; pick one with -i, or give a folder",
                path.display()
            );
        }
        Ok(is_folder)
    }

    /// Checks the path of one item, and lets `write` fill it. `name` is its name within a folder.
    pub fn write(
        &self,
        id: &str,
        name: Option<String>,
        write: impl FnOnce(Output) -> Result<Shortfalls>,
    ) -> Written {
        let path = name.map_or(self.output.clone(), |name| self.output.join(name));
        let result = Output::new(&path, self.force, &[]).and_then(write);
        (id.to_owned(), path, result)
    }
}

/// A name within a folder. An id may come from a file, so what a file system or a shell would
/// give a meaning to is spelled as `%2F` is, which also keeps different ids apart.
pub fn file_name(id: &str, extension: &str) -> String {
    let spell = |(index, c): (usize, char)| {
        let is_plain = c.is_alphanumeric() || c == '_' || (index > 0 && "-+.,()[] ".contains(c));
        if is_plain { c.to_string() } else { format!("%{:02X}", u32::from(c)) }
    };
    format!("{}.{extension}", id.chars().enumerate().map(spell).collect::<String>())
}

/// Lists the files written, and complains of the rest.
pub fn report(written: &[Written], terminal: Terminal) -> Result<Status> {
    let paths = written
        .iter()
        .filter(|(.., result)| result.is_ok())
        .map(|(_, path, _)| path.display().to_string());
    let item = |(id, path, result): &Written| match result {
        Ok(Shortfalls { caveats, cut_short }) => {
            let mut item = json!({ "id": id, "path": path.display().to_string() });
            if !caveats.is_empty() {
                item["caveats"] = json!(caveats);
            }
            cut_short.iter().for_each(|cut| item["cut_short"] = json!(cut));
            item
        }
        Err(error) => json!({ "id": id, "error": error.to_string() }),
    };
    written.iter().fold(terminal, |terminal, (_, path, _)| terminal.beside(path)).print(
        || paths.map(|path| printable(&path).into_owned() + "\n").collect(),
        || json!({ "items": written.iter().map(item).collect::<Value>() }),
    )?;
    let mut status = Status::Same;
    for (id, _, result) in written {
        status = status.max(result.as_ref().map_or_else(
            |error| {
                complain(&format_args!("item {id}: {error}"));
                Status::Trouble
            },
            |shortfalls| shortfalls.tell(id),
        ));
    }
    Ok(status)
}
