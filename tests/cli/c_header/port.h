/* A make-believe MP2K port, which loads its structures from standard input in each frame.
 *
 * The members have pret's names, or sa2's, in the original's order. The loader knows only offsets,
 * so a name that earwitness.h has wrong gives a wrong value. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUM_MUSIC_PLAYERS = 4, TRACKS = 16, PCM_CHANNELS = 16, PSG_CHANNELS = 4, USUAL_PCM = 12 };

#ifndef EW_MP2K_SA2_NAMES
typedef struct {
    uint8_t statusFlags, type, rightVolume, leftVolume, attack, decay, sustain, release, key,
        envelopeVolume, envelopeVolumeRight, envelopeVolumeLeft, pseudoEchoVolume, pseudoEchoLength,
        at_0e[2], gateTime, midiKey, velocity, priority, rhythmPan, at_15[3];
    uint32_t count, fw, frequency;
    void *wav, *currentPointer, *track, *prevChannelPointer, *nextChannelPointer;
    uint32_t at_38;
    uint16_t xpi, xpc;
} Pcm;

typedef struct {
    uint8_t statusFlags, type, rightVolume, leftVolume, attack, decay, sustain, release, key,
        envelopeVolume, envelopeGoal, envelopeCounter, pseudoEchoVolume, pseudoEchoLength, at_0e[2],
        gateTime, midiKey, velocity, priority, rhythmPan, at_15[4], sustainGoal, n4, pan, at_1c,
        modify, length, sweep;
    uint32_t frequency;
    void *wavePointer, *currentPointer, *track, *prevChannelPointer, *nextChannelPointer;
    uint32_t at_38[2];
} Psg;

typedef struct {
    uint8_t flags, wait, patternLevel, repN, gateTime, key, velocity, runningStatus, keyM, pitM,
        keyShift, keyShiftX, tune, pitX, bend, bendRange, volMR, volML, vol, volX, pan, panX, modM,
        mod, modT, lfoSpeed, lfoSpeedC, lfoDelay, lfoDelayC, priority, pseudoEchoVolume,
        pseudoEchoLength;
    void *chan;
    struct {
        uint8_t type, key, length, pan_sweep;
        void *wav;
        uint8_t attack, decay, sustain, release;
    } tone;
    uint8_t gap[10];
    uint16_t timer;
    uint32_t unk_3C;
    uint8_t *cmdPtr, *patternStack[3];
} Track;

typedef struct {
    void *songHeader;
    uint32_t status;
    uint8_t trackCount, priority, at_0a[2];
    uint32_t clock, at_10[2];
    uint8_t *memAccArea;
    uint16_t tempoD, tempoU, tempoI, tempoC, fadeOI, fadeOC, fadeOV, at_2a;
    Track *tracks;
    void *tone;
    uint32_t at_34[3];
} Player;

static struct {
    uint32_t at_00;
    uint8_t pcmDmaCounter, reverb, maxChans, masterVolume, at_08[2], c15, at_0b[5];
    Psg *cgbChans;
    Pcm chans[PCM_CHANNELS];
} gSoundInfo;
#else
typedef struct {
    uint8_t status, type, rightVol, leftVol;
    union {
        struct {
            uint8_t attack, decay, sustain, release, key, envelopeVol, envelopeVolR, envelopeVolL,
                echoVol, echoLen, at_0e[2], gateTime, untransposedKey, velocity, priority,
                rhythmPan, at_15[3];
            uint32_t ct, fw, freq;
        } sound;
        struct {
            uint8_t at_04[6], envelopeGoal, envelopeCtr, at_0c[13], sustainGoal, nrx4, pan, at_1c,
                cgbStatus, length, sweep;
        } cgb;
    } data;
    void *wav, *current, *track, *prev, *next;
    uint32_t at_38, blockCount;
} Pcm, Psg;

typedef struct {
    uint8_t status, wait, patternLevel, repeatCount, gateTime, key, velocity, runningStatus,
        keyShiftCalculated, pitchCalculated, keyShift, keyShiftPublic, tune, pitchPublic, bend,
        bendRange, volRightCalculated, volLeftCalculated, vol, volPublic, pan, panPublic,
        modCalculated, modDepth, modType, lfoSpeed, lfoSpeedCounter, lfoDelay, lfoDelayCounter,
        priority, echoVolume, echoLength;
    void *chan;
    struct {
        uint8_t type, drumKey, cgbLength, pan_sweep;
        union {
            struct {
                void *wav;
                uint8_t attack, decay, sustain, release;
            } sound;
        } data;
    } voicegroup;
    uint8_t gap[10];
    uint16_t unk_3A;
    uint32_t unk_3C;
    uint8_t *cmdPtr, *patternStack[3];
} Track;

typedef struct {
    void *songHeader;
    uint32_t status;
    uint8_t trackCount, priority, at_0a[2];
    uint32_t clock, at_10[2];
    uint8_t *memAccArea;
    uint16_t tempoRawBPM, tempoScale, tempoInterval, tempoCounter, fadeInterval, fadeCounter,
        fadeOV, at_2a;
    Track *tracks;
    void *voicegroup;
    uint32_t at_34[3];
} Player;

static struct {
    uint32_t at_00;
    uint8_t dmaCounter, reverb, numChans, masterVol, at_08[2], cgbCounter15, at_0b[5];
    Psg *cgbChans;
    Pcm chans[PCM_CHANNELS];
} gSoundInfo;
#endif

static uint8_t gRom[1 << 25], memory[16], registers[0x40];
#define REG_NR10 registers[0]
static float gMix[2 * 800];
static Psg psg[PSG_CHANNELS];
static Track tracks[NUM_MUSIC_PLAYERS][TRACKS];
static Player players[NUM_MUSIC_PLAYERS];
static const struct {
    Player *info;
} gMPlayTable[] = { { players }, { players + 1 }, { players + 2 }, { players + 3 } };

static void *host_pointer(char kind, uint32_t value)
{
    if (kind == 't' && value)
        return &tracks[(value - 1) / TRACKS][(value - 1) % TRACKS];
    if (kind == 'c' && value > USUAL_PCM + PSG_CHANNELS)
        return &gSoundInfo.chans[value - 1 - PSG_CHANNELS];
    if (kind == 'c' && value > USUAL_PCM)
        return &psg[value - 1 - USUAL_PCM];
    if (kind == 'c' && value)
        return &gSoundInfo.chans[value - 1];
    if (kind == 'a' && value - 0x08000000 < sizeof gRom)
        return gRom + (value - 0x08000000);
    return (void *)(uintptr_t)value;
}

/* Reads a structure in the GBA's layout. `words` has a letter for each of its words: `.` for data,
 * `a` for an address, `c` and `t` for the number of a channel or a track, and `e` for a track's
 * envelope, which in a key split is an address. The host must be little-endian. */
static void load(void *structure, const char *words)
{
    enum { VOICE_TYPE_WORD = 9, KEY_SPLIT = 0x40 };
    uint32_t values[20];
    size_t count = strlen(words), offset = 0;
    if (fread(values, 4, count, stdin) != count)
        exit(3);
    for (size_t i = 0; i < count; i++) {
        if (words[i] == '.') {
            memcpy((char *)structure + offset, &values[i], 4);
            offset += 4;
        } else {
            int is_key_map = words[i] == 'e' && values[VOICE_TYPE_WORD] & KEY_SPLIT;
            void *pointer = host_pointer(is_key_map ? 'a' : words[i], values[i]);
            offset += offset % sizeof pointer;
            memcpy((char *)structure + offset, &pointer, sizeof pointer);
            offset += sizeof pointer;
        }
    }
}

static void m4aSoundMain(void)
{
    load(&gSoundInfo, "....");
    gSoundInfo.cgbChans = psg;
    load(memory, "....");
    for (int player = 0; player < NUM_MUSIC_PLAYERS; player++) {
        load(&players[player], "a.....a....aa...");
        players[player].trackCount = TRACKS;
        players[player].tracks = tracks[player];
        players[player].memAccArea = memory;
        for (int track = 0; track < TRACKS; track++)
            load(&tracks[player][track], "........c.ae....aaaa");
    }
    for (int i = 0; i < PCM_CHANNELS; i++)
        load(&gSoundInfo.chans[i], ".........aatcc..");
    for (int i = 0; i < PSG_CHANNELS; i++)
        load(&psg[i], ".........aatcc..");
}

static void m4aSongNumStart(uint16_t song)
{
    (void)song;
    m4aSoundMain();
}

static void m4aSoundInit(void) {}
static void m4aSoundVSync(void) {}
