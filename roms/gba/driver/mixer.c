/* The PCM mixer: reverb, envelopes and resampling. Built as ARM code and copied to IWRAM. */
#include "mp2k.h"

enum { FRACTION_BITS = 23, BLOCK_SAMPLES = 64, BLOCK_BYTES = 33 };

/* Quirk: bits 30 and 31 survive an advance. Song: `step-of-128-samples`. */
#define WHOLE_SAMPLES 0x3F800000u
#define NO_BLOCK 0xFF000000u

static s8 decoded[BLOCK_SAMPLES];

/* Throughout, `out` points into the right buffer; the left one lies BUFFER_SAMPLES further on. */
static void seed_segment(s8 *out, const s8 *next, u32 samples, s32 reverb)
{
    if (!reverb) {
        typedef u32 __attribute__((may_alias)) Word;
        for (Word *word = (Word *)out; samples; samples -= 4, word++)
            word[0] = word[BUFFER_SAMPLES / 4] = 0;
        return;
    }
    for (; samples; samples--, out++, next++) {
        s32 echo = (out[0] + out[BUFFER_SAMPLES] + next[0] + next[BUFFER_SAMPLES]) * reverb >> 9;
        out[0] = out[BUFFER_SAMPLES] = echo & 0x80 ? echo + 1 : echo;
    }
}

/* Quirk: the sum wraps and never clips. Song: `mixer-wrap-around`. */
static inline void add_sample(s8 *out, s32 sample, s32 right, s32 left)
{
    out[0] += sample * right >> 8;
    out[BUFFER_SAMPLES] += sample * left >> 8;
}

static s32 loop_length(const Channel *channel, const Wave *wave)
{
    return channel->status & LOOPING ? wave->length - wave->loop_start : 0;
}

static void mix_fixed(Channel *channel, const Wave *wave, s8 *out, const s8 *end)
{
    const s8 *position = (const s8 *)channel->position;
    s32 samples_left = channel->samples_left;
    s32 right = channel->final_right, left = channel->final_left;
    do {
        add_sample(out, *position++, right, left);
        if (!--samples_left) {
            samples_left = loop_length(channel, wave);
            position = &wave->samples[wave->loop_start];
            if (!samples_left) {
                channel->status = 0;
                return;
            }
        }
    } while (++out < end);
    channel->position = (u32)position;
    channel->samples_left = samples_left;
}

/* A block is a raw sample and then 63 four-bit differences; the very first nibble is skipped. */
static void decode_block(const Wave *wave, u32 block)
{
    const u8 *bytes = (const u8 *)wave->samples + block * BLOCK_BYTES;
    decoded[0] = *bytes++;
    for (u32 i = 1; i < BLOCK_SAMPLES; i++) {
        s32 nibble = i & 1 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4;
        s32 difference = nibble < 8 ? nibble * nibble : -(16 - nibble) * (16 - nibble);
        decoded[i] = decoded[i - 1] + difference;
    }
}

static inline s32 fetch(Channel *channel, const Wave *wave, u32 position, int compressed)
{
    if (!compressed)
        return *(const s8 *)position;
    if (channel->cached_block != position / BLOCK_SAMPLES) {
        channel->cached_block = position / BLOCK_SAMPLES;
        decode_block(wave, channel->cached_block);
    }
    return decoded[position % BLOCK_SAMPLES];
}

/* Inlined, so that each kind of voice gets a loop with no tests for the others.
 * Quirk: the second point may lie outside the wave. Song: `interpolation-past-end`. */
__attribute__((always_inline)) static inline void
resample(Channel *channel, s8 *out, const s8 *end, u32 step, s32 direction, int compressed)
{
    const Wave *wave = (const Wave *)channel->source;
    u32 behind = direction < 0; /* a reversed channel points just past its current sample */
    u32 position = channel->position - behind, fraction = channel->fraction;
    s32 samples_left = channel->samples_left;
    s32 right = channel->final_right, left = channel->final_left;
    s32 base = fetch(channel, wave, position, compressed);
    s32 slope = fetch(channel, wave, position + direction, compressed) - base;
    do {
        add_sample(out, base + ((s32)(fraction * slope) >> FRACTION_BITS), right, left);
        fraction += step;
        s32 advance = fraction >> FRACTION_BITS;
        if (!advance)
            continue;
        fraction &= ~WHOLE_SAMPLES;
        samples_left -= advance;
        while (samples_left <= 0) {
            s32 loop = direction > 0 ? loop_length(channel, wave) : 0;
            if (!loop) {
                channel->status = 0;
                /* The original's reverse and DPCM loops save their place even as they end. */
                if (direction < 0 || compressed) {
                    channel->samples_left = 0;
                    channel->fraction = fraction;
                    channel->position = compressed ? position + direction : position;
                }
                return;
            }
            samples_left += loop;
            advance -= loop;
        }
        position += direction * advance;
        base = fetch(channel, wave, position, compressed);
        slope = fetch(channel, wave, position + direction, compressed) - base;
    } while (++out < end);
    channel->position = position + behind;
    channel->fraction = fraction;
    channel->samples_left = samples_left;
}

static void mix_reversed_or_compressed(Channel *channel, s8 *out, const s8 *end, u32 step)
{
    const Wave *wave = (const Wave *)channel->source;
    s32 direction = channel->type & VOICE_REVERSE ? -1 : 1;
    if (!(channel->status & PREPARED)) {
        u32 offset = channel->position - (u32)wave->samples;
        u32 index = direction < 0 ? wave->length - offset : offset;
        channel->position = wave->compressed ? index : (u32)&wave->samples[index];
        channel->status |= PREPARED;
    }
    if (channel->type & VOICE_FIXED)
        step = 1 << FRACTION_BITS;

    /* A plain wave that is not reversed stays silent. Song: `pokemon-compressed-type-plain-wave`. */
    if (wave->compressed) {
        channel->cached_block = NO_BLOCK; /* all channels decode into one buffer */
        resample(channel, out, end, step, direction, 1);
    } else if (direction < 0) {
        resample(channel, out, end, step, -1, 0);
    }
}

static void begin_note(Channel *channel)
{
    const Wave *wave = (const Wave *)channel->source;
    u32 offset = channel->samples_left;
    channel->status = ATTACK | (wave->flags & WAVE_LOOPS ? LOOPING : 0);
    channel->position = (u32)&wave->samples[offset];
    channel->samples_left = wave->length - offset;
    channel->fraction = channel->level = 0;
}

static void begin_echo(Channel *channel)
{
    if (channel->echo_volume) {
        channel->level = channel->echo_volume;
        channel->status |= ECHOING;
    } else {
        channel->status = 0;
    }
}

static void step_envelope(Channel *channel)
{
    const Envelope *envelope = &channel->envelope;
    if (channel->status & STARTING) {
        if (channel->status & RELEASED) { /* Song: `released-in-first-frame`. */
            channel->status = 0;
            return;
        }
        begin_note(channel);
    }

    if (channel->status & ECHOING) {
        if (channel->echo_length-- <= 1)
            channel->status = 0;
    } else if (channel->status & RELEASED) {
        u32 level = channel->level * envelope->release >> 8;
        if (level > channel->echo_volume)
            channel->level = level;
        else
            begin_echo(channel);
    } else if ((channel->status & STAGE) == DECAY) {
        u32 level = channel->level * envelope->decay >> 8;
        if (level > envelope->sustain) {
            channel->level = level;
        } else if (envelope->sustain) {
            channel->level = envelope->sustain;
            channel->status--;
        } else {
            begin_echo(channel);
        }
    } else if ((channel->status & STAGE) == ATTACK) {
        u32 level = channel->level + envelope->attack;
        channel->level = level < 255 ? level : 255;
        if (level >= 255)
            channel->status--;
    }
}

static void mix_channel(const SoundInfo *info, Channel *channel, s8 *out)
{
    const s8 *end = out + info->samples_per_frame;
    u32 step = info->step_per_hz * channel->frequency;
    u32 gain = (info->master_volume + 1) * channel->level >> 4;
    channel->final_right = channel->right * gain >> 8;
    channel->final_left = channel->left * gain >> 8;

    if (channel->type & (VOICE_REVERSE | VOICE_COMPRESSED))
        mix_reversed_or_compressed(channel, out, end, step);
    else if (channel->type & VOICE_FIXED)
        mix_fixed(channel, (const Wave *)channel->source, out, end);
    else
        resample(channel, out, end, step, 1, 0);
}

/* Channels that would begin at or after the scanline `deadline` are left out, unless it is 0. */
void mix_frame(SoundInfo *info, u32 deadline)
{
    u32 samples = info->samples_per_frame, countdown = info->dma_countdown;
    s8 *out = info->right + (countdown > 1 ? (info->dma_period - countdown + 1) * samples : 0);
    seed_segment(out, countdown == 2 ? info->right : out + samples, samples, info->reverb);

    for (u32 i = 0; i < info->channel_count; i++) {
        Channel *channel = &info->channels[i];
        if (deadline && current_line() >= deadline)
            return;
        if (channel->status & IN_USE)
            step_envelope(channel);
        if (channel->status & IN_USE)
            mix_channel(info, channel, out);
    }
}
