/* Start-up, the mode word, the sample clock, and the two calls that a game makes each frame. */
#include "mp2k.h"

/* 8-bit DAC, 13379 Hz, master volume 12, 8 PCM channels. */
#ifndef SOUND_MODE
#define SOUND_MODE 0x0094C800
#endif

enum {
    DMA_REPEATS = 0x02000000,
    DMA_FOUR_WORDS_NOW = 0x84400004,
    DMA_OFF = 0x0400,
    DMA_FEED_FIFO = 0xB600,
};

/* The frame rate is taken as 59.7275 Hz. */
#define HZ(samples) ((597275 * (samples) + 5000) / 10000)
#define RATE(samples)                                                                              \
    {samples, HZ(samples), (0x1000000 / HZ(samples) + 1) / 2, CYCLES_PER_FRAME / (samples),        \
     BUFFER_SAMPLES / (samples)}

static const struct Rate {
    u16 samples_per_frame, hz, step_per_hz, timer_cycles, dma_period;
} rates[] = {
    RATE(96),  RATE(132), RATE(176), RATE(224), RATE(264), RATE(304),
    RATE(352), RATE(448), RATE(528), RATE(608), RATE(672), RATE(704),
};

__attribute__((section(".bss.sound_info"))) SoundInfo gSoundInfo;
static Channel psg_channels[4];

void clear_words(void *start, u32 bytes)
{
    typedef u32 __attribute__((may_alias)) Word;
    for (Word *word = start; bytes; bytes -= 4)
        *word++ = 0;
}

static void stop_dma(void)
{
    for (u32 n = 1; n <= 2; n++)
        if (DMA_COUNT_CONTROL(n) & DMA_REPEATS)
            DMA_COUNT_CONTROL(n) = DMA_FOUR_WORDS_NOW;
    DMA_CONTROL(1) = DMA_OFF;
    DMA_CONTROL(2) = DMA_OFF;
}

static void start_dma(void)
{
    DMA_CONTROL(1) = DMA_FEED_FIFO;
    DMA_CONTROL(2) = DMA_FEED_FIFO;
}

/* Starts the timer a line before VBlank, so that the buffers wrap close to a VSync. */
static void start_output(SoundInfo *info, u32 rate_index)
{
    const struct Rate *rate = &rates[rate_index - 1];
    info->rate_index = rate_index;
    info->samples_per_frame = rate->samples_per_frame;
    info->rate = rate->hz;
    info->step_per_hz = rate->step_per_hz;
    info->dma_period = rate->dma_period;
    info->dma_countdown = 0;

    TIMER0_CONTROL = 0;
    TIMER0_RELOAD = -rate->timer_cycles;
    start_dma();
    while (VCOUNT == VISIBLE_LINES - 1) {}
    while (VCOUNT != VISIBLE_LINES - 1) {}
    TIMER0_CONTROL = 0x80;
}

static void set_dac_resolution(u32 resolution)
{
    SOUNDBIAS_H = (SOUNDBIAS_H & 0x3F) | (resolution & 3) << 6;
}

/* `DDDD RRRR VVVV CCCC FEEE EEEE` (DAC, rate, volume, channels, force, reverb); 0 means "keep". */
__attribute__((noipa)) void m4aSoundMode(u32 mode)
{
    SoundInfo *info = SOUND_INFO;
    u32 channels = mode >> 8 & 15, volume = mode >> 12 & 15;
    u32 rate_index = mode >> 16 & 15, dac = mode >> 20 & 15;
    if (info->ident != IDENT)
        return;
    info->ident++;

    if (mode & 0xFF)
        info->reverb = mode & 0x7F;
    if (channels) {
        info->channel_count = channels;
        for (u32 i = 0; i < PCM_CHANNELS; i++)
            info->channels[i].status = 0;
    }
    if (volume)
        info->master_volume = volume;
    if (dac)
        set_dac_resolution(dac);
    if (rate_index) {
        info->ident += 10; /* keeps VSync from restarting the DMA */
        stop_dma();
        clear_words(info->right, sizeof info->right);
        clear_words(info->left, sizeof info->left);
        start_output(info, rate_index);
    }
    info->ident = IDENT;
}

void m4aSoundInit(void)
{
    SoundInfo *info = &gSoundInfo;
#ifndef HACK
    copy_mixer();
#endif
    clear_words(info, sizeof *info);
    SOUND_INFO = info;

    stop_dma();
    SOUNDCNT_X = 0x008F;
    SOUNDCNT_H = 0xA90E; /* FIFO A right and B left, both at full volume on timer 0 */
    set_dac_resolution(1);
    DMA_SOURCE(1) = (u32)info->right;
    DMA_DESTINATION(1) = FIFO_A_ADDRESS;
    DMA_SOURCE(2) = (u32)info->left;
    DMA_DESTINATION(2) = FIFO_B_ADDRESS;

    /* The original starts with these defaults and then applies the game's mode over them. */
    info->channel_count = 8;
    info->master_volume = 15;
    start_output(info, 4);

    psg_init(psg_channels);
    info->psg_channels = psg_channels;
    info->psg_update = psg_update;
    info->psg_off = psg_off;
    info->psg_pitch = psg_pitch;
    info->note_on = note_on;
    info->ident = IDENT;

    m4aSoundMode(SOUND_MODE);
    for (u32 i = 0; i < PLAYER_COUNT; i++)
        player_open(&gMPlayTable[i]);
}

/* Sends the DMA back to the start of the buffers once it has played them through. */
void m4aSoundVSync(void)
{
    SoundInfo *info = SOUND_INFO;
    if (info->ident - IDENT > 1)
        return;
    if (info->dma_countdown-- > 1)
        return;
    info->dma_countdown = info->dma_period;
    stop_dma();
    start_dma();
}

void SoundMain(void)
{
    SoundInfo *info = SOUND_INFO;
    if (info->ident != IDENT)
        return;
    info->ident++;

    u32 deadline = info->max_lines ? current_line() + info->max_lines : 0;
    if (info->run_newest)
        info->run_newest(info->newest);
    info->psg_update();
    mix_frame(info, deadline);
    info->ident = IDENT;
}
