//! Reads recorded sound, through `symphonia`.

use std::io::{Read, Seek};

use symphonia::core::audio::conv::ConvertibleSample;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_OGG, FORMAT_ID_WAVE};
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::audit::{Audit, past_the_end, tags};
use super::check_rate;
use super::codec::Codec;
use super::guard::guarded;
use super::media::Media;
use crate::error::{Place, Result, bail};

/// A mono or stereo recording, read as stereo.
pub struct Decoder {
    name: String,
    media: Media,
    /// The first call of [`Self::read_audited`] creates this.
    audit: Option<Audit>,
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    rate: u32,
    /// The length, if the file states it. An MP3's may be a guess from its bit rate.
    stated_samples: Option<u64>,
    /// The samples that the encoder added to the end, if the file states that.
    padding_samples: Option<u32>,
    samples_read: u64,
}

impl Decoder {
    /// Reads the header of `input`. Errors begin with `name`.
    pub fn new(name: String, input: impl Read + Seek + Send + Sync + 'static) -> Result<Self> {
        let mut media = Media::new(input).at(&name)?;
        // The decoder would mistake a trailing tag for part of the last frame. In a WAV file, the
        // chunk sizes prevent that.
        if Codec::of(&media.bytes_at(0, 12).at(&name)?) != Some(Codec::Wav) {
            media.end = tags::start_of_trailing(&media).at(&name)?;
        }
        let options = MediaSourceStreamOptions::default();
        let stream = MediaSourceStream::new(Box::new(media.clone()), options);
        let format = guarded(|| {
            symphonia::default::get_probe().probe(
                &Hint::new(),
                stream,
                FormatOptions::default(),
                MetadataOptions::default(),
            )
        })
        .at(&name)?;
        let track = format.default_track(TrackType::Audio);
        let Some((track, params)) =
            track.and_then(|it| Some((it, it.codec_params.as_ref()?.audio()?)))
        else {
            bail!("{name}: there is no sound in it")
        };
        let rate = params.sample_rate.unwrap_or(0);
        check_rate(rate).at(&name)?;
        let codec = guarded(|| {
            symphonia::default::get_codecs()
                .make_audio_decoder(params, &AudioDecoderOptions::default())
        })
        .at(&name)?;
        let stated_samples = track.num_frames.filter(|_| params.codec != CODEC_ID_MP3);
        Ok(Self {
            name,
            media,
            audit: None,
            track: track.id,
            padding_samples: track.padding,
            format,
            codec,
            rate,
            stated_samples,
            samples_read: 0,
        })
    }

    /// Samples a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Returns the number of samples. If the file does not state its length, the packets are
    /// counted.
    pub fn measure(mut self) -> Result<u64> {
        let mut samples = 0;
        while self.stated_samples.is_none()
            && let Some(packet) = self.packet()?
        {
            // Despite its documentation, an MP3 packet's duration includes the encoder's padding.
            let padding = packet.trim_start.get() + packet.trim_end.get();
            samples += packet.dur.get().saturating_sub(padding);
        }
        Ok(self.stated_samples.unwrap_or(samples))
    }

    /// Jumps to `sample` or a little before it, and returns the position reached. A lossy recording
    /// stays at its start, because decoding from another place might give different samples.
    pub fn seek(&mut self, sample: u64) -> Result<u64> {
        let is_lossy = [CODEC_ID_MP3, CODEC_ID_VORBIS].contains(&self.codec.codec_params().codec);
        if !is_lossy && self.stated_samples.is_some_and(|all| (1..all).contains(&sample)) {
            let to = SeekTo::Timestamp { ts: Timestamp::new(sample as i64), track_id: self.track };
            let reached = guarded(|| self.format.seek(SeekMode::Accurate, to)).at(&self.name)?;
            self.samples_read = reached.actual_ts.get() as u64;
            self.codec.reset();
        }
        if self.samples_read > sample {
            bail!("{}: the recording is damaged: sample {sample} cannot be found", self.name);
        }
        Ok(self.samples_read)
    }

    fn container(&self) -> Codec {
        match self.format.format_info().format {
            FORMAT_ID_WAVE => Codec::Wav,
            FORMAT_ID_FLAC => Codec::Flac,
            FORMAT_ID_OGG => Codec::Ogg,
            _ => Codec::Mp3,
        }
    }

    fn packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match guarded(|| self.format.next_packet()).at(&self.name)? {
                Some(packet) if packet.track_id != self.track => {}
                // Without stated padding, an MP3's length may be a guess, and the sound must not be
                // cut there.
                Some(mut packet)
                    if self.container() == Codec::Mp3 && self.padding_samples.is_none() =>
                {
                    packet.trim_end = Duration::ZERO;
                    return Ok(Some(packet));
                }
                packet => return Ok(packet),
            }
        }
    }

    /// Appends the next samples. Returns false once there are none.
    pub fn read<S: ConvertibleSample>(&mut self, pcm: &mut Vec<[S; 2]>) -> Result<bool> {
        let packet = self.packet()?;
        self.decode(packet, pcm)
    }

    /// Like [`Self::read`], but fails if the file may hold sound that the decoder skips. Verdicts
    /// use this. The whole file must be read with this method.
    pub(super) fn read_audited(&mut self, pcm: &mut Vec<[f64; 2]>) -> Result<bool> {
        let mut audit = if let Some(audit) = self.audit.take() {
            audit
        } else {
            let padding = self.padding_samples.unwrap_or(0).into();
            Audit::new(self.media.clone(), self.container(), padding).at(&self.name)?
        };
        let packet = self.packet()?;
        match &packet {
            Some(packet) => audit.take(packet, self.samples_read),
            None => audit.finish(),
        }
        .at(&self.name)?;
        self.audit = Some(audit);
        let has_more = self.decode(packet, pcm)?;
        // Some players stop at a FLAC's stated length and some do not, so its sound is in doubt.
        if let Some(stated) = self.stated_samples.filter(|&it| it < self.samples_read)
            && self.container() == Codec::Flac
        {
            return Err(past_the_end(stated).at(&self.name));
        }
        Ok(has_more)
    }

    fn decode<S: ConvertibleSample>(
        &mut self,
        packet: Option<Packet>,
        pcm: &mut Vec<[S; 2]>,
    ) -> Result<bool> {
        let Some(packet) = packet else {
            if let Some(stated) = self.stated_samples.filter(|&it| it > self.samples_read) {
                bail!(
                    "{}: it is cut short: it has {} samples of {stated}",
                    self.name,
                    self.samples_read
                );
            }
            return Ok(false);
        };
        guarded(|| self.codec.decode(&packet).map(drop)).at(&self.name)?;
        let decoded = self.codec.last_decoded();
        let (start, count) = (pcm.len(), decoded.frames());
        pcm.resize(start + count, [S::MID; 2]);
        let output = pcm[start..].as_flattened_mut();
        match decoded.spec().channels().count() {
            1 => {
                decoded.copy_to_slice_interleaved(&mut output[..count]);
                (0..2 * count).rev().for_each(|index| output[index] = output[index / 2]);
            }
            2 => decoded.copy_to_slice_interleaved(output),
            channels => {
                bail!("{}: it has {channels} channels; only mono and stereo are read", self.name)
            }
        }
        self.samples_read += count as u64;
        Ok(true)
    }
}
