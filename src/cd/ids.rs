//! The ids under which databases know a disc.

use std::iter;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha1::{Digest, Sha1};

use super::{Disc, SECTORS_A_SECOND};

/// Both ids count from two seconds before address 0.
const LEAD_IN_SECTORS: u32 = 150;
/// What lies between the audio session and the data track of an Enhanced CD.
const SESSION_GAP_SECTORS: u32 = 11_400;

impl Disc {
    /// The MusicBrainz disc id. Data tracks after the last audio track are left out.
    pub fn musicbrainz_id(&self) -> String {
        let last_audio = self.tracks.iter().rposition(|track| track.is_audio);
        let (tracks, data) =
            self.tracks.split_at(last_audio.map_or(self.tracks.len(), |at| at + 1));
        let lead_out =
            data.first().map_or(self.lead_out, |it| it.lba.saturating_sub(SESSION_GAP_SECTORS));
        let mut offsets = [0; 100];
        let starts = tracks.iter().map(|track| (track.number, track.lba));
        for (number, lba) in iter::once((0, lead_out)).chain(starts) {
            offsets[usize::from(number)] = lba + LEAD_IN_SECTORS;
        }
        let mut hash = Sha1::new();
        hash.update(format!("{:02X}{:02X}", tracks[0].number, tracks[tracks.len() - 1].number));
        offsets.iter().for_each(|offset| hash.update(format!("{offset:08X}")));
        STANDARD.encode(hash.finalize()).replace('+', ".").replace('/', "_").replace('=', "-")
    }

    /// The CDDB (freedb) id: a sum of digits, the length in seconds, and the number of tracks.
    pub fn cddb_id(&self) -> String {
        let seconds = |lba| (lba + LEAD_IN_SECTORS) / SECTORS_A_SECOND;
        let digits = self.tracks.iter().flat_map(|it| seconds(it.lba).to_string().into_bytes());
        let sum: u32 = digits.map(|digit| u32::from(digit - b'0')).sum();
        let length = seconds(self.lead_out) - seconds(self.tracks[0].lba);
        format!("{:02x}{length:04x}{:02x}", sum % 255, self.tracks.len())
    }
}
