/* The four Game Boy channels. The hardware runs each envelope stage; software counts along with
 * it, to know when to program the next. */
#include "mp2k.h"

enum { NRX0, NRX1, NRX2, NRX3, NRX4 };
enum { ENVELOPE_UP = 0x08, SWEEP_DOWN = 0x08, NOISE_7_BIT = 0x08 };
enum { USE_LENGTH = 0x40, TRIGGER = 0x80, WAVE_OTHER_BANK = 0x40, WAVE_ON = 0x80 };

/* Offsets of NRx0 to NRx4 from 0x04000060. */
static const u8 ports[4][5] = {
    {0x00, 0x02, 0x03, 0x04, 0x05},
    {0x01, 0x08, 0x09, 0x0C, 0x0D},
    {0x10, 0x12, 0x13, 0x14, 0x15},
    {0x11, 0x18, 0x19, 0x1C, 0x1D},
};

#define NR(kind, index) PSG_PORT(ports[(kind) - SQUARE1][index])

/* One channel, for the length of one update. */
typedef struct {
    Channel *channel;
    u32 kind;
    u8 slope; /* the direction and step time for NRx2 */
} Update;

void psg_init(Channel channels[4])
{
    SOUNDCNT_X = 0x008F;
    SOUNDCNT_L = 0;
    NR(SQUARE1, NRX2) = ENVELOPE_UP;
    NR(SQUARE2, NRX2) = ENVELOPE_UP;
    NR(NOISE, NRX2) = ENVELOPE_UP;
    NR(SQUARE1, NRX4) = TRIGGER;
    NR(SQUARE2, NRX4) = TRIGGER;
    NR(NOISE, NRX4) = TRIGGER;
    NR(WAVE, NRX0) = 0;
    NR50 = 0x77;

    clear_words(channels, 4 * sizeof *channels);
    for (u32 i = 0; i < 4; i++) {
        channels[i].type = SQUARE1 + i;
        channels[i].pan_mask = 0x11 << i;
    }
}

void psg_off(u32 kind)
{
    if (kind == WAVE) {
        NR(WAVE, NRX0) = 0;
    } else {
        NR(kind, NRX2) = ENVELOPE_UP;
        NR(kind, NRX4) = TRIGGER;
    }
}

static void stop(Update *update)
{
    psg_off(update->kind);
    update->channel->status = 0;
}

/* Quirk: a centred note's peak may pass 15. Song: `psg-peak-overflow`. */
static void refresh_levels(Channel *channel)
{
    u32 right = channel->right, left = channel->left;
    u32 sides = 0xFF;
    if (!(SOUND_INFO->flags & CENTRE_PSG))
        sides = right / 2 >= left ? 0x0F : left / 2 >= right ? 0xF0 : 0xFF;
    channel->pan = sides & channel->pan_mask;
    channel->peak = (left + right) / 16;
    if (sides != 0xFF && channel->peak > 15)
        channel->peak = 15;
    channel->sustain_level = (channel->peak * channel->envelope.sustain + 15) >> 4;
}

static void set_slope(Update *update, u8 slope)
{
    update->slope = slope;
    update->channel->dirty |= PSG_VOLUME_DIRTY;
}

static void begin_echo(Update *update)
{
    Channel *channel = update->channel;
    channel->status &= ~STAGE;
    channel->level = (channel->peak * channel->echo_volume + 255) >> 8;
    if (channel->level) {
        channel->status |= ECHOING;
        set_slope(update, ENVELOPE_UP);
    } else {
        stop(update);
    }
}

static void begin_release(Update *update)
{
    Channel *channel = update->channel;
    channel->status &= ~STAGE;
    channel->countdown = channel->envelope.release;
    if (channel->countdown)
        set_slope(update, channel->envelope.release);
    else
        begin_echo(update);
}

/* Quirk: a new level is not marked dirty, so the hardware keeps the one that it was last sent.
 * Song: `stale-psg-level`. */
static void hold(Channel *channel)
{
    channel->level = channel->sustain_level;
    channel->countdown = 7;
}

static void begin_sustain(Update *update)
{
    Channel *channel = update->channel;
    if (!channel->envelope.sustain) {
        begin_echo(update);
        return;
    }
    channel->status--;
    set_slope(update, ENVELOPE_UP);
    hold(channel);
}

static void begin_decay(Update *update)
{
    Channel *channel = update->channel;
    channel->status--;
    channel->countdown = channel->envelope.decay;
    if (channel->countdown) {
        channel->level = channel->peak;
        set_slope(update, channel->envelope.decay);
    } else {
        begin_sustain(update);
    }
}

static void load_wave(Channel *channel)
{
    if (channel->loaded_wave == channel->source)
        return;
    channel->loaded_wave = channel->source;
    NR(WAVE, NRX0) = WAVE_OTHER_BANK;
    for (u32 i = 0; i < 4; i++)
        WAVE_RAM(i) = ((const u32 *)channel->source)[i];
}

static void begin_note(Update *update)
{
    Channel *channel = update->channel;
    u32 kind = update->kind;
    channel->status = ATTACK;
    channel->dirty = PSG_PITCH_DIRTY;
    channel->nrx4 = channel->length ? USE_LENGTH : 0;
    refresh_levels(channel);

    if (kind == WAVE) {
        load_wave(channel);
        NR(WAVE, NRX0) = 0;
        NR(WAVE, NRX1) = channel->length;
        channel->nrx4 |= TRIGGER;
    } else if (kind == NOISE) {
        NR(NOISE, NRX1) = channel->length;
        NR(NOISE, NRX3) = channel->source << 3;
    } else {
        if (kind == SQUARE1)
            NR(SQUARE1, NRX0) = channel->sweep;
        NR(kind, NRX1) = (channel->source << 6) + channel->length;
    }

    set_slope(update, ENVELOPE_UP + channel->envelope.attack);
    channel->countdown = channel->envelope.attack;
    if (channel->countdown)
        channel->level = 0;
    else
        begin_decay(update);
}

static void step_when_due(Update *update)
{
    Channel *channel = update->channel;
    if (channel->countdown)
        return;
    if (update->kind == WAVE) /* which has no envelope in hardware */
        channel->dirty |= PSG_VOLUME_DIRTY;
    refresh_levels(channel);

    switch (channel->status & STAGE) {
    case ATTACK:
        if (++channel->level >= channel->peak)
            begin_decay(update);
        else
            channel->countdown = channel->envelope.attack;
        break;
    case DECAY:
        if ((s8)--channel->level <= (s8)channel->sustain_level)
            begin_sustain(update);
        else
            channel->countdown = channel->envelope.decay;
        break;
    case SUSTAIN:
        hold(channel);
        break;
    default:
        if ((s8)--channel->level <= 0)
            begin_echo(update);
        else
            channel->countdown = channel->envelope.release;
    }
}

static int is_counting(const Channel *channel)
{
    return channel->status && !(channel->status & ECHOING);
}

static void run_envelope(Update *update, int double_step)
{
    Channel *channel = update->channel;
    if (channel->status & STARTING) {
        if (channel->status & RELEASED)
            stop(update);
        else
            begin_note(update);
    } else if (channel->status & ECHOING) {
        if ((s8)--channel->echo_length <= 0)
            stop(update);
    } else if (channel->status & RELEASED && channel->status & STAGE) {
        begin_release(update);
    } else {
        step_when_due(update);
    }

    if (double_step && is_counting(channel)) {
        channel->countdown--;
        step_when_due(update);
    }
    if (is_counting(channel))
        channel->countdown--;
}

static void write_pitch(Channel *channel, u32 kind)
{
    if (kind != NOISE && channel->type & VOICE_FIXED) {
        u32 resolution = SOUNDBIAS_H >> 6;
        if (resolution == 0)
            channel->frequency = (channel->frequency + 2) & 0x7FC;
        else if (resolution == 1)
            channel->frequency = (channel->frequency + 1) & 0x7FE;
    }
    u8 width = kind == NOISE ? NR(NOISE, NRX3) & NOISE_7_BIT : 0;
    NR(kind, NRX3) = width | channel->frequency;
    channel->nrx4 = (channel->nrx4 & (TRIGGER | USE_LENGTH)) + (channel->frequency >> 8);
    NR(kind, NRX4) = channel->nrx4;
}

/* NR32. Quirk: above 15 the original reads on into its table of note lengths. */
static u8 wave_volume(u32 level)
{
    return level < 2    ? 0x00
           : level < 6  ? 0x60
           : level < 10 ? 0x40
           : level < 14 ? 0x80
           : level < 16 ? 0x20
                        : tick_lengths[level - 16];
}

static void write_volume(const Update *update)
{
    Channel *channel = update->channel;
    u32 kind = update->kind;
    NR51 = (NR51 & ~channel->pan_mask) | channel->pan;
    if (kind == WAVE) {
        NR(WAVE, NRX2) = wave_volume(channel->level);
        if (channel->nrx4 & TRIGGER) {
            NR(WAVE, NRX0) = WAVE_ON;
            NR(WAVE, NRX4) = channel->nrx4;
            channel->nrx4 &= ~TRIGGER;
        }
        return;
    }
    NR(kind, NRX2) = channel->level << 4 | (update->slope & 0x0F);
    NR(kind, NRX4) = channel->nrx4 | TRIGGER;
    if (kind == SQUARE1 && !(NR(SQUARE1, NRX0) & SWEEP_DOWN))
        NR(SQUARE1, NRX4) = channel->nrx4 | TRIGGER;
}

void psg_update(void)
{
    /* Sixteen steps in fifteen frames keep up with the hardware's 64 Hz. */
    SoundInfo *info = SOUND_INFO;
    info->psg_counter = info->psg_counter ? info->psg_counter - 1 : 14;

    for (u32 kind = SQUARE1; kind <= NOISE; kind++) {
        Channel *channel = &info->psg_channels[kind - SQUARE1];
        if (!(channel->status & IN_USE))
            continue;
        Update update = {channel, kind, NR(kind, NRX2)};
        run_envelope(&update, info->psg_counter == 0);
        if (channel->status && channel->dirty & PSG_PITCH_DIRTY)
            write_pitch(channel, kind);
        if (channel->status && channel->dirty & PSG_VOLUME_DIRTY)
            write_volume(&update);
        channel->dirty = 0;
    }
}
