//! The driver's structures. `docs/mp2k.md` lists the same fields for the authors of ports.

use super::record::{ChangedFields, ChannelLink, Links, RecordField, TrackLink, record};

record! {
    /// The part of SoundInfo that changes while songs play.
    Globals {
        /// Frames until the DMAs restart; it also picks the buffer segment to mix.
        dma_countdown: u8 = 0x04,
        reverb: u8 = 0x05,
        channel_count: u8 = 0x06,
        master_volume: u8 = 0x07,
        /// Counts 14 down to 0; at 0, PSG envelopes take two steps.
        psg_counter: u8 = 0x0A,
    }
}

record! {
    /// Golden Sun's own variables, which lie just below SoundInfo. The offsets are The Broken Seal's.
    Wrapper {
        /// The request that is playing, which is ignored if it comes again.
        music: u16 = 0x3C,
        fade_requested: u8 = 0x14,
        /// Counts down to 1, where it stays until the jingle has ended.
        jingle_countdown: u8 = 0x00,
        volume_target: u16 = 0x34,
        volume_step: u16 = 0x10,
        /// Of the music; 256 is full.
        volume: u16 = 0x08,
    }
}

impl Wrapper {
    pub const BYTES: usize = 0x50;
}

record! {
    /// Plays one song.
    MusicPlayer {
        song: u32 = 0x00,
        bank: u32 = 0x30,
        priority: u8 = 0x09,
        song_tempo: u16 = 0x1C,
        /// 0x100 is 1.
        tempo_scale: u16 = 0x1E,
        tempo: u16 = 0x20,
        /// Gains `tempo` each frame; every 150 in it is a tick.
        tempo_sum: u16 = 0x22,
        ticks: u32 = 0x0C,
        fade_interval: u16 = 0x24,
        fade_countdown: u16 = 0x26,
        fade_level: u16 = 0x28,
        /// A bit for each live track, or `PAUSED`.
        status: u32 = 0x04,
    }
}

impl MusicPlayer {
    pub const BYTES: usize = 0x40;
    pub const PAUSED: u32 = 1 << 31;

    pub fn is_paused(&self) -> bool {
        self.status & Self::PAUSED != 0
    }
}

record! {
    /// Runs one stream of commands.
    Track {
        cursor: u32 = 0x40,
        wait: u8 = 0x01,
        running_command: u8 = 0x07,
        pattern_depth: u8 = 0x02,
        return_0: u32 = 0x44,
        return_1: u32 = 0x48,
        return_2: u32 = 0x4C,
        repeat_count: u8 = 0x03,
        long_wait_count: u16 = 0x3A,
        key: u8 = 0x05,
        velocity: u8 = 0x06,
        gate: u8 = 0x04,
        priority: u8 = 0x1D,
        voice_type: u8 = 0x24,
        voice_key: u8 = 0x25,
        voice_length: u8 = 0x26,
        voice_pan_sweep: u8 = 0x27,
        voice_wave: u32 = 0x28,
        /// For a key split, these four bytes are the address of its key map.
        voice_attack: u8 = 0x2C,
        voice_decay: u8 = 0x2D,
        voice_sustain: u8 = 0x2E,
        voice_release: u8 = 0x2F,
        /// No known revision uses these ten bytes.
        spare_0: u32 = 0x30,
        spare_1: u32 = 0x34,
        spare_2: u16 = 0x38,
        sample_offset: u32 = 0x3C,
        echo_volume: u8 = 0x1E,
        echo_length: u8 = 0x1F,
        key_shift: i8 = 0x0A,
        api_key_shift: i8 = 0x0B,
        tune: i8 = 0x0C,
        api_fine: u8 = 0x0D,
        bend: i8 = 0x0E,
        bend_range: u8 = 0x0F,
        volume: u8 = 0x12,
        api_volume: u8 = 0x13,
        pan: i8 = 0x14,
        api_pan: i8 = 0x15,
        lfo_depth: u8 = 0x17,
        /// 0 pitch, 1 volume, 2 pan.
        lfo_target: u8 = 0x18,
        lfo_speed: u8 = 0x19,
        lfo_delay: u8 = 0x1B,
        lfo_delay_count: u8 = 0x1C,
        lfo_phase: u8 = 0x1A,
        lfo_output: i8 = 0x16,
        flags: u8 = 0x00,
        pitch_semitones: i8 = 0x08,
        /// In 1/256 semitone.
        pitch_fraction: u8 = 0x09,
        right: u8 = 0x10,
        left: u8 = 0x11,
        newest_channel: ChannelLink = 0x20,
    }
}

impl Track {
    pub const BYTES: usize = 0x50;
    pub const LIVE: u8 = 0x80;
    /// Started, but not yet set up by its first tick.
    pub const FRESH: u8 = 0x40;
    /// The low bit of each pair asks the track to recompute; the high bit, its channels to follow.
    pub const PITCH_DIRTY: u8 = 0x0C;
    pub const VOLUME_DIRTY: u8 = 0x03;

    pub fn is_live(&self) -> bool {
        self.flags & Self::LIVE != 0
    }
}

record! {
    /// What PCM and PSG channels share.
    Channel {
        track: TrackLink = 0x2C,
        written_key: u8 = 0x11,
        key: u8 = 0x08,
        velocity: u8 = 0x12,
        priority: u8 = 0x13,
        voice_type: u8 = 0x01,
        /// A wave's address, or a square's duty, or the noise's width.
        wave: u32 = 0x24,
        attack: u8 = 0x04,
        decay: u8 = 0x05,
        sustain: u8 = 0x06,
        release: u8 = 0x07,
        echo_volume: u8 = 0x0C,
        echo_length: u8 = 0x0D,
        drum_pan: i8 = 0x14,
        gate: u8 = 0x10,
        right: u8 = 0x02,
        left: u8 = 0x03,
        /// Hz for PCM; the register value for the PSG.
        frequency: u32 = 0x20,
        status: u8 = 0x00,
        envelope: u8 = 0x09,
        newer: ChannelLink = 0x30,
        older: ChannelLink = 0x34,
    }
}

impl Channel {
    pub const BYTES: usize = 0x40;
    pub const STARTING: u8 = 0x80;
    pub const RELEASED: u8 = 0x40;
    /// A reverse or compressed wave has had its position converted.
    pub const PREPARED: u8 = 0x20;
    pub const LOOPS: u8 = 0x10;
    pub const ECHOING: u8 = 0x04;
    /// The envelope's stage, which counts down from `ATTACK`.
    pub const STAGE: u8 = 0x03;
    pub const ATTACK: u8 = 3;
    pub const DECAY: u8 = 2;
    pub const SUSTAIN: u8 = 1;

    pub fn is(&self, flag: u8) -> bool {
        self.status & flag != 0
    }

    pub fn in_use(&self) -> bool {
        self.is(Self::STARTING | Self::RELEASED | Self::ECHOING | Self::STAGE)
    }
}

record! {
    /// The rest of a PCM channel.
    Pcm {
        right_gain: u8 = 0x0A,
        left_gain: u8 = 0x0B,
        /// 23 bits, of a sample.
        fraction: u32 = 0x1C,
        samples_left: i32 = 0x18,
        /// An address; in a compressed wave, a sample's index.
        position: u32 = 0x28,
        decoded_block: u32 = 0x3C,
    }
}

record! {
    /// The rest of a PSG channel.
    PsgState {
        length: u8 = 0x1E,
        sweep: u8 = 0x1F,
        peak: u8 = 0x0A,
        sustain_level: u8 = 0x19,
        pan_bits: u8 = 0x1B,
        step_countdown: u8 = 0x0B,
        /// The shadow of NRx4.
        control: u8 = 0x1A,
        dirty: u8 = 0x1D,
        loaded_wave: u32 = 0x28,
    }
}

impl PsgState {
    pub const VOLUME_DIRTY: u8 = 1;
    pub const PITCH_DIRTY: u8 = 2;
}
