//! What `list` prints for a disc: its tracks, the worlds that use them, and the evidence of a leak.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::config::WorldConfig;
use super::retail::{RetailMatch, TrackHashes, is_redguard};
use crate::Result;
use crate::cd::{Disc, Leak, Leaks, SuspectedLeak, Track, msf};
use crate::engine::Overview;

#[derive(Serialize)]
struct TrackRow<'a> {
    number: u8,
    mode: &'a str,
    lba: u32,
    position: String,
    samples: u64,
    worlds: Vec<u32>,
    retail: Option<RetailMatch>,
    raw: Option<TrackHashes>,
    cleaned: Option<TrackHashes>,
    leaks: &'a [Leak],
    unproved: &'a [SuspectedLeak],
}

/// Describes `disc`. `leaks` is keyed by track number.
pub fn overview(
    disc: &Disc,
    worlds: &[WorldConfig],
    leaks: &BTreeMap<u8, Leaks>,
    with_hashes: bool,
) -> Result<Overview> {
    let none = Leaks::default();
    let displacement =
        leaks.values().flat_map(|it| &it.proved).map(|leak| leak.displacement).next();
    let row = |track: &Track| {
        let leaks = leaks.get(&track.number).unwrap_or(&none);
        let hashes = |muted| {
            (with_hashes && track.is_audio).then(|| TrackHashes::of(disc, track, muted)).transpose()
        };
        let is_checked = track.is_audio && is_redguard(disc);
        let retail =
            is_checked.then(|| RetailMatch::of(disc, track, leaks, displacement)).transpose()?;
        let raw = hashes(&none)?;
        let cleaned = if leaks.proved.is_empty() { raw.clone() } else { hashes(leaks)? };
        Ok((retail.flatten(), raw, cleaned, leaks))
    };
    let measured: Vec<_> = disc.tracks.par_iter().map(row).collect::<Result<_>>()?;
    let rows =
        disc.tracks.iter().zip(measured).map(|(track, (retail, raw, cleaned, leaks))| TrackRow {
            number: track.number,
            mode: &track.mode,
            lba: track.lba,
            position: msf(track.lba),
            samples: track.samples,
            worlds: worlds
                .iter()
                .filter(|it| it.redbook == i32::from(track.number))
                .map(|it| it.number)
                .collect(),
            retail,
            raw,
            cleaned,
            leaks: &leaks.proved,
            unproved: &leaks.unproved,
        });
    let rows: Vec<TrackRow> = rows.collect();
    let mut lines =
        vec![format!("track  {:<10}  position  {:>7}    length  worlds", "mode", "sector")];
    rows.iter().for_each(|row| describe(row, displacement.unwrap_or(0), &mut lines));
    lines.push(format!("  end  {:<10}  {}  {:>7}", "", msf(disc.lead_out), disc.lead_out));
    let members = [("tracks", json!(rows)), ("lead_out", json!(disc.lead_out))];
    Ok(Overview {
        lines,
        json: members.into_iter().map(|(name, it)| (name.to_owned(), it)).collect(),
    })
}

fn describe(row: &TrackRow, displacement: i64, lines: &mut Vec<String>) {
    let TrackRow { number, mode, lba, position, samples, .. } = row;
    let worlds: Vec<String> = row.worlds.iter().map(u32::to_string).collect();
    let length = msf(samples.div_ceil(588) as u32);
    lines.push(format!(
        "{number:>5}  {mode:<10}  {position}  {lba:>7}  {length}  {}",
        worlds.join(", ")
    ));
    let mut detail = |label: &str, text: String| lines.push(format!("       {label:<10}  {text}"));
    if let Some(retail) = row.retail {
        let text = match retail {
            RetailMatch::AtCue => "has the retail disc's CRC32 at the cue position".to_owned(),
            RetailMatch::Cleaned => {
                "has the retail disc's CRC32 at the cue position, once cleaned".to_owned()
            }
            RetailMatch::Shifted => {
                format!("has the retail disc's CRC32 when shifted by {displacement} bytes")
            }
            RetailMatch::No if displacement == 0 => "lacks the retail disc's CRC32".to_owned(),
            RetailMatch::No => format!(
                "lacks the retail disc's CRC32, at the cue position and shifted by {displacement} bytes"
            ),
        };
        detail("retail", text);
    }
    for Leak { bytes, sectors, sync_offset, stored_edc, computed_edc, displacement, is_swapped } in
        row.leaks
    {
        let swapped = if *is_swapped { ", byte-swapped" } else { "" };
        detail("leak", format!("{} are scrambled Mode 1 data{swapped}", span(bytes)));
        detail(
            "proof",
            format!(
                "sectors {} to {}, from byte {sync_offset}, are right in address, EDC and ECC",
                sectors.start(),
                sectors.end()
            ),
        );
        detail(
            "",
            format!(
                "the first has EDC {stored_edc:08x} (computed: {computed_edc:08x}), and is displaced by {displacement} bytes"
            ),
        );
    }
    for SuspectedLeak { bytes, reason } in row.unproved {
        detail("unproved", format!("{}: {reason}", span(bytes)));
    }
    for (label, hashes) in [("raw", &row.raw), ("cleaned", &row.cleaned)] {
        hashes
            .iter()
            .for_each(|it| detail(label, format!("CRC32 {}, SHA-1 {}", it.crc32, it.sha1)));
    }
}

/// Formats a range of bytes, also as samples. The end is exclusive.
pub fn span(bytes: &Range<u64>) -> String {
    format!(
        "bytes {}..{} (samples {}..{})",
        bytes.start,
        bytes.end,
        bytes.start / 4,
        bytes.end.div_ceil(4)
    )
}
