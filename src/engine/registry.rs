//! The platforms and drivers in use.

use super::{CaptureFormat, Driver, File, Game, Platform, Setup, Synth};
use crate::trace::{EventNames, Header, Plain, Reader};
use crate::{Error, ErrorKind, Result};

/// The platforms and drivers among which files and traces are recognised.
/// [`Registry::builtin`] has ours, and another crate can add its own.
#[derive(Clone)]
pub struct Registry {
    platforms: Vec<&'static dyn Platform>,
    /// In the order in which they are asked.
    drivers: Vec<&'static dyn Driver>,
}

impl Registry {
    /// A registry that knows nothing.
    pub fn empty() -> Self {
        Self { platforms: Vec::new(), drivers: Vec::new() }
    }

    /// Adds a platform, whose traces can then be compared and heard without any driver.
    #[must_use]
    pub fn with_platform(mut self, platform: &'static dyn Platform) -> Self {
        if self.platforms.iter().all(|known| known.name() != platform.name()) {
            self.platforms.push(platform);
        }
        self
    }

    /// Adds a driver and its platform. It is asked before the drivers that were added earlier.
    #[must_use]
    pub fn with_driver(mut self, driver: &'static dyn Driver) -> Self {
        self.drivers.insert(0, driver);
        self.with_platform(driver.platform())
    }

    /// The drivers, in the order in which they are asked.
    pub fn drivers(&self) -> impl Iterator<Item = &'static dyn Driver> {
        self.drivers.iter().copied()
    }

    /// The platform of the trace with this header.
    pub fn platform_of(&self, header: &Header) -> Result<&'static dyn Platform> {
        let is_named = |platform: &&dyn Platform| {
            [platform.name(), platform.system()]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(&header.system))
        };
        let platform = self.platforms.iter().copied().find(is_named);
        platform.ok_or_else(|| {
            Error::of_kind(
                ErrorKind::NotRecognised,
                format!("the system `{}` is unknown", header.system),
            )
        })
    }

    /// The drivers of the platform of the trace with this header.
    pub fn drivers_of(&self, header: &Header) -> Result<impl Iterator<Item = &'static dyn Driver>> {
        let name = self.platform_of(header)?.name();
        Ok(self.drivers().filter(move |driver| driver.platform().name() == name))
    }

    /// The game that made a trace; see [`Driver::reopen`].
    pub fn reopen(
        &self,
        header: &Header,
        files: &[File],
        setup: &Setup,
    ) -> Result<Option<Box<dyn Game>>> {
        self.drivers_of(header)?
            .find_map(|it| it.reopen(header, files, setup).transpose())
            .transpose()
    }

    /// What sounds a trace. Recorded music that the trace only cues is sought in `files`.
    pub fn synth(&self, header: &Header, files: &[File], rate: u32) -> Result<Box<dyn Synth>> {
        let own = self.drivers_of(header)?.find_map(|it| it.synth(header, files, rate).transpose());
        own.unwrap_or_else(|| self.platform_of(header)?.synth(header, rate))
    }

    /// The best names for a trace's events, where no game is at hand.
    pub fn event_names(&self, header: &Header) -> Box<dyn EventNames> {
        let own = self
            .drivers_of(header)
            .ok()
            .and_then(|mut all| all.find_map(|it| it.event_names(header)));
        own.unwrap_or_else(|| {
            self.platform_of(header).map_or(Box::new(Plain), Platform::event_names)
        })
    }

    /// The format of the capture that begins with `head`, if it is one.
    pub fn capture_format(&self, head: &[u8]) -> Option<&'static dyn CaptureFormat> {
        self.platforms.iter().filter_map(|it| it.captures()).find(|format| format.recognises(head))
    }

    /// Whether `file` begins as a trace or a capture does.
    pub fn is_trace(&self, file: &File) -> bool {
        Reader::recognises(file.head()) || self.capture_format(file.head()).is_some()
    }
}
