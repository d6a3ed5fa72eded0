//! Declares a driver structure once: its Rust fields, its layout in guest RAM, and its names in
//! `state` events.

use std::borrow::Cow;

/// The most PCM channels that we can follow. The library has 12, and hacks add more.
pub const PCM_CHANNELS: usize = 16;
pub const PSG_CHANNELS: usize = 4;
/// The PCM channels of the unchanged library.
const USUAL_PCM_CHANNELS: usize = 12;

/// A link to a channel. The original holds an address here; numbers let any port write the same
/// trace. There it is 0 for none, 1 to 12 for the usual PCM channels, 13 to 16 for the PSG's, and
/// 17 and up for the PCM channels that a hack has added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChannelLink(u8);

impl ChannelLink {
    pub const NONE: Self = Self(0);

    pub fn to(channel: usize) -> Self {
        Self(channel as u8 + 1)
    }

    pub fn get(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}

/// A track: its player's index, and its own within that player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackId {
    pub player: usize,
    pub track: usize,
}

/// A link to a track: 0 for none, otherwise 1 + 16 × player + track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TrackLink(pub u16);

impl TrackLink {
    pub const NONE: Self = Self(0);

    pub fn to(id: TrackId) -> Self {
        Self((1 + 16 * id.player + id.track) as u16)
    }

    pub fn get(self) -> Option<TrackId> {
        let number = usize::from(self.0).checked_sub(1)?;
        Some(TrackId { player: number / 16, track: number % 16 })
    }
}

/// Turns guest addresses into links.
pub trait Links {
    /// `None` for an address that is no channel.
    fn channel(&self, address: u32) -> Option<usize>;
    /// `None` for an address that is no track.
    fn track(&self, address: u32) -> Option<TrackId>;
}

/// For loading a structure whose links are of no interest.
pub struct NoLinks;

impl Links for NoLinks {
    fn channel(&self, _: u32) -> Option<usize> {
        None
    }

    fn track(&self, _: u32) -> Option<TrackId> {
        None
    }
}

/// A type that a record's field can have.
pub trait RecordField: Copy + PartialEq {
    fn load(bytes: &[u8], links: &impl Links) -> Self;
    fn number(self) -> i64;
}

macro_rules! integer_fields {
    ($($type:ty),*) => {$(
        impl RecordField for $type {
            fn load(bytes: &[u8], _: &impl Links) -> Self {
                Self::from_le_bytes(std::array::from_fn(|i| bytes[i]))
            }

            fn number(self) -> i64 {
                self.into()
            }
        }
    )*};
}
integer_fields!(u8, i8, u16, u32, i32);

// A stray address becomes a link that the native driver never makes, so the comparison reports it.
impl RecordField for ChannelLink {
    fn load(bytes: &[u8], links: &impl Links) -> Self {
        match u32::load(bytes, links) {
            0 => Self::NONE,
            address => links.channel(address).map_or(Self(u8::MAX), Self::to),
        }
    }

    fn number(self) -> i64 {
        const END: usize = PCM_CHANNELS + PSG_CHANNELS;
        let number = match self.get() {
            Some(added @ USUAL_PCM_CHANNELS..PCM_CHANNELS) => 1 + PSG_CHANNELS + added,
            Some(psg @ PCM_CHANNELS..END) => 1 + USUAL_PCM_CHANNELS + psg - PCM_CHANNELS,
            _ => self.0.into(),
        };
        number as i64
    }
}

impl RecordField for TrackLink {
    fn load(bytes: &[u8], links: &impl Links) -> Self {
        match u32::load(bytes, links) {
            0 => Self::NONE,
            address => links.track(address).map_or(Self(u16::MAX), Self::to),
        }
    }

    fn number(self) -> i64 {
        self.0.into()
    }
}

/// Field names with new values.
pub type ChangedFields = Vec<(Cow<'static, str>, i64)>;

/// Fields are listed as `name: type = offset`, causes ahead of their effects: a report names the
/// first one that differs.
macro_rules! record {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty = $offset:expr,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl $name {
            pub const FIELDS: &[&str] = &[$(stringify!($field)),*];

            /// Reads the structure from the guest's bytes.
            pub fn load(bytes: &[u8], links: &impl Links) -> Self {
                Self { $($field: RecordField::load(&bytes[$offset..], links),)* }
            }

            /// Copies `now` into `self`, and lists the fields that changed. The first change lists
            /// all fields, so that a reader of the trace sees every name.
            pub fn update(&mut self, now: &Self, changes: &mut ChangedFields) {
                if self == now {
                    return;
                }
                let is_first = *self == Self::default();
                $(if is_first || self.$field != now.$field {
                    changes.push((stringify!($field).into(), now.$field.number()));
                })*
                *self = *now;
            }
        }
    };
}
pub(super) use record;
