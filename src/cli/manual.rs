//! `earwitness completions` and `earwitness man`.

use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::Status;
use crate::Result;
use crate::harness::Output;

#[derive(clap::Args)]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(clap::Args)]
pub struct Pages {
    /// Write a page for each command into this folder [default: print them as one page]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Replace pages that exist
    #[arg(long, requires = "output")]
    force: bool,
}

pub fn completions(args: &Completions, mut whole: Command) -> Result<Status> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut whole, "earwitness", &mut script);
    stdout().write_all(&script)?;
    Ok(Status::Same)
}

pub fn man(args: &Pages, whole: Command) -> Result<Status> {
    let mut whole = whole.disable_help_subcommand(true);
    whole.build();
    let page = |command: &Command| {
        Man::new(command.clone()).source(concat!("Earwitness ", env!("CARGO_PKG_VERSION")))
    };
    if let Some(folder) = &args.output {
        for page in [&whole].into_iter().chain(whole.get_subcommands()).map(page) {
            Output::new(&folder.join(page.get_filename()), args.force, &[])?
                .write(|file| Ok(page.render(file)?))?;
        }
        return Ok(Status::Same);
    }
    let mut output = stdout().lock();
    page(&whole).render(&mut output)?;
    for command in whole.get_subcommands() {
        let mut options = Vec::new();
        page(command).render_options_section(&mut options)?;
        // Within one page, a command's headings are a level down.
        let options = String::from_utf8_lossy(&options).replace(".SH ", ".SS ");
        write!(output, ".SH \"EARWITNESS {}\"\n{options}", command.get_name().to_uppercase())?;
    }
    Ok(Status::Same)
}
