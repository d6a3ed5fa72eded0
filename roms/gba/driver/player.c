/* Players: starting and fading a song, and turning frames into ticks. */
#include "mp2k.h"

enum { TEMPO_PER_TICK = 150, FULL_API_VOLUME = 64 };

static u8 shared_memory[16];

/* Cuts a track's notes, with no release. */
static void silence_track(Track *track)
{
    if (!(track->flags & TRACK_LIVE))
        return;
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (channel->status && channel->type & VOICE_KIND)
            SOUND_INFO->psg_off(channel->type & VOICE_KIND);
        channel->status = 0;
        channel->track = 0;
    }
    track->channels = 0;
}

static int refuses(const Player *player, const Song *song)
{
    int about_to_play = player->song && player->tracks[0].flags & TRACK_FRESH;
    int playing = player->status & 0xFFFF && !(player->status & PLAYER_PAUSED);
    return player->check_priority && (about_to_play || playing) &&
           player->priority > song->priority;
}

static void start_song(Player *player, const Song *song)
{
    if (player->ident != IDENT || refuses(player, song))
        return;
    player->ident++;

    player->song = song;
    player->bank = song->bank;
    player->priority = song->priority;
    player->status = player->ticks = 0;
    player->song_tempo = player->tempo = TEMPO_PER_TICK;
    player->tempo_scale = 0x100;
    player->tempo_accumulator = player->fade_interval = 0;
    for (u32 i = 0; i < player->track_count; i++) {
        Track *track = &player->tracks[i];
        silence_track(track);
        track->flags = 0;
        if (i < song->track_count) {
            track->flags = TRACK_LIVE | TRACK_FRESH;
            track->channels = 0;
            track->cursor = song->tracks[i];
        }
    }
    if (song->reverb & 0x80)
        m4aSoundMode(song->reverb);
    player->ident = IDENT;
}

void m4aSongNumStart(u16 number)
{
#ifdef HACK
    const SongEntry *entry = find_song(number);
#else
    const SongEntry *entry = &gSongTable[number];
#endif
    start_song(gMPlayTable[entry->player].player, entry->song);
}

#ifdef HACK
/* A second song table, with a song start of its own. */
void start_effect(u16 number)
{
    const SongEntry *entry = &gEffectTable[number];
    start_song(gMPlayTable[entry->player].player, entry->song);
}
#endif

void m4aMPlayStop(Player *player)
{
    if (player->ident != IDENT)
        return;
    player->status |= PLAYER_PAUSED;
    for (u32 i = 0; i < player->track_count; i++)
        silence_track(&player->tracks[i]);
}

/* The song stops after 16 steps. */
void m4aMPlayFadeOut(Player *player, u16 frames_per_step)
{
    if (player->ident != IDENT)
        return;
    player->fade_interval = player->fade_countdown = frames_per_step;
    player->fade_level = FULL_API_VOLUME << 2;
}

static void step_fade(Player *player)
{
    if (!player->fade_interval || --player->fade_countdown)
        return;
    player->fade_countdown = player->fade_interval;
    player->fade_level -= 4 << 2;

    for (u32 i = 0; i < player->track_count; i++) {
        Track *track = &player->tracks[i];
        if (!player->fade_level) {
            silence_track(track);
            track->flags = 0;
        } else if (track->flags & TRACK_LIVE) {
            track->api_volume = player->fade_level >> 2;
            track->flags |= VOLUME_DIRTY;
        }
    }
    if (!player->fade_level) {
        player->status = PLAYER_PAUSED;
        player->fade_interval = 0;
    }
}

static void step_gates(Track *track)
{
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (!(channel->status & IN_USE))
            unlink_channel(channel);
        else if (channel->gate && !--channel->gate)
            channel->status |= RELEASED;
    }
}

static void step_lfo(Track *track)
{
    if (!track->lfo_speed || !track->lfo_depth)
        return;
    if (track->lfo_delay_count) {
        track->lfo_delay_count--;
        return;
    }
    /* Quirk: the falling half uses the sum before it wraps. Song: `unwrapped-lfo-sum`. */
    s32 sum = track->lfo_phase + track->lfo_speed;
    track->lfo_phase = sum;
    s32 triangle = track->lfo_phase >= 64 && track->lfo_phase < 192 ? 128 - sum : (s8)sum;
    s8 output = track->lfo_depth * triangle >> 6;
    if (output != track->lfo_output) {
        track->lfo_output = output;
        track->flags |= lfo_dirty_flags(track);
    }
}

static void tick_track(Player *player, Track *track)
{
    step_gates(track);
    if (track->flags & TRACK_FRESH) {
        clear_words(track, __builtin_offsetof(Track, cursor));
        track->flags = TRACK_LIVE;
        track->bend_range = 2;
        track->api_volume = FULL_API_VOLUME;
        track->lfo_speed = 22;
        track->voice.type = SQUARE1;
    }
    while (!track->wait) {
        run_command(player, track);
        if (!track->flags)
            return;
    }
    track->wait--;
    step_lfo(track);
}

/* A track counts as live through the tick in which it ends. */
static void tick(Player *player)
{
    u32 live = 0;
    for (u32 i = 0; i < player->track_count; i++) {
        if (player->tracks[i].flags & TRACK_LIVE) {
            live |= 1u << i;
            tick_track(player, &player->tracks[i]);
        }
    }
    player->ticks++;
    player->status = live ? live : PLAYER_PAUSED;
}

static void play_frame(Player *player)
{
    step_fade(player);
    if (player->status & PLAYER_PAUSED)
        return;
    player->tempo_accumulator += player->tempo;
    while (player->tempo_accumulator >= TEMPO_PER_TICK) {
        tick(player);
        if (player->status & PLAYER_PAUSED)
            return;
        player->tempo_accumulator -= TEMPO_PER_TICK;
    }
    for (u32 i = 0; i < player->track_count; i++)
        if (player->tracks[i].flags & TRACK_LIVE)
            update_notes(&player->tracks[i]);
}

static void run_player(Player *player)
{
    if (player->ident != IDENT)
        return;
    player->ident++;
    if (player->run_older)
        player->run_older(player->older);
    if (!(player->status & PLAYER_PAUSED))
        play_frame(player);
    player->ident = IDENT;
}

void player_open(const PlayerEntry *entry)
{
    SoundInfo *info = SOUND_INFO;
    Player *player = entry->player;
    clear_words(player, sizeof *player);
    player->tracks = entry->tracks;
    player->track_count = entry->track_count;
    player->check_priority = entry->check_priority;
    player->memory = shared_memory;
    player->status = PLAYER_PAUSED;
    for (u32 i = 0; i < entry->track_count; i++)
        entry->tracks[i].flags = 0;

    player->run_older = info->run_newest;
    player->older = info->newest;
    info->run_newest = run_player;
    info->newest = player;
    player->ident = IDENT;
}
