//! Pairs the voices that sound on the two sides, whichever channels play them.

use crate::trace::{Voice, VoiceField};

/// One field in which a voice differs.
pub(super) struct VoiceDifference<'a> {
    /// The reference's voice and the candidate's. One may be absent.
    pub voices: [Option<&'a Voice>; 2],
    pub field: &'static str,
    /// The field's place among those of its voice.
    pub rank: usize,
    pub values: [i64; 2],
}

impl<'a> VoiceDifference<'a> {
    /// The reference's voice, or else the candidate's.
    pub fn voice(&self) -> &'a Voice {
        self.voices[0].or(self.voices[1]).expect("a difference has a voice")
    }

    /// The stage of the envelope in which it lies, if that has a bearing on the field.
    pub fn stage(&self) -> Option<&'static str> {
        let field = self.voice().fields.iter().find(|it| it.name == self.field);
        self.voice().stage.filter(|_| field.is_none_or(|it| it.follows_envelope))
    }
}

fn between<'a>(a: &'a Voice, b: &'a Voice) -> impl Iterator<Item = VoiceDifference<'a>> {
    (1..).zip(&a.fields).filter_map(move |(rank, &VoiceField { name, value, slack, .. })| {
        let other = b.fields.iter().find(|it| it.name == name)?.value;
        let (voices, values) = ([Some(a), Some(b)], [value, other]);
        (value.abs_diff(other) > slack).then_some(VoiceDifference {
            voices,
            field: name,
            rank,
            values,
        })
    })
}

/// All that differs once the most alike voices have been paired.
pub(super) fn differences(sides: [&[Voice]; 2]) -> Vec<VoiceDifference<'_>> {
    let (mut a, mut b): (Vec<&Voice>, Vec<&Voice>) =
        (sides[0].iter().collect(), sides[1].iter().collect());
    let mut found = Vec::new();
    // A voice that is about to end goes last, so that it takes no other's partner.
    for side in [&mut a, &mut b] {
        side.sort_by_key(|voice| voice.is_ending);
    }
    a.retain(|voice| {
        let equal =
            b.iter().position(|it| it.name == voice.name && between(voice, it).next().is_none());
        equal.map(|index| b.remove(index)).is_none()
    });
    drop_endings(&mut a, &b);
    drop_endings(&mut b, &a);
    loop {
        let pairs = a.iter().enumerate().flat_map(|a| b.iter().enumerate().map(move |b| (a, b)));
        let pairs = pairs.filter(|((_, a), (_, b))| a.name == b.name);
        // An earlier field weighs more than all the later ones: a voice is known first by its wave.
        let cost =
            |a, b| between(a, b).map(|it| u64::MAX >> it.rank.min(63)).fold(0, u64::saturating_add);
        let Some(((i, _), (j, _))) = pairs.min_by_key(|&((_, a), (_, b))| cost(a, b)) else {
            break;
        };
        found.extend(between(a.remove(i), b.remove(j)));
    }
    let alone =
        a.into_iter().map(|it| [Some(it), None]).chain(b.into_iter().map(|it| [None, Some(it)]));
    found.extend(alone.map(|voices| VoiceDifference {
        voices,
        field: Voice::SOUNDING,
        rank: 0,
        values: voices.map(|voice| voice.is_some().into()),
    }));
    found
}

/// Drops the voices of `side` that are about to end, as far as `other` has no partners left for them.
fn drop_endings(side: &mut Vec<&Voice>, other: &[&Voice]) {
    while let Some(index) = side.iter().rposition(|voice| {
        let count = |voices: &[&Voice]| voices.iter().filter(|it| it.name == voice.name).count();
        voice.is_ending && count(side) > count(other)
    }) {
        side.remove(index);
    }
}
