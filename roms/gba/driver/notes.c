/* Notes: choosing a voice and a channel, and handing a track's volume and pitch to its channels. */
#include "mp2k.h"

static s32 clamp(s32 value, s32 low, s32 high)
{
    return value < low ? low : value > high ? high : value;
}

static int has_argument(const Track *track)
{
    return *track->cursor < 0x80;
}

/* Leaves the channel's own links, so that a walk along the list can go on. */
void unlink_channel(Channel *channel)
{
    if (!channel->track)
        return;
    if (channel->previous)
        channel->previous->next = channel->next;
    else
        channel->track->channels = channel->next;
    if (channel->next)
        channel->next->previous = channel->previous;
    channel->track = 0;
}

static void link_channel(Channel *channel, Track *track)
{
    unlink_channel(channel);
    channel->track = track;
    channel->previous = 0;
    channel->next = track->channels;
    if (channel->next)
        channel->next->previous = channel;
    track->channels = channel;
}

void reset_lfo(Track *track)
{
    track->lfo_output = track->lfo_phase = 0;
    track->flags |= lfo_dirty_flags(track);
}

static s32 lfo_for(const Track *track, u32 target)
{
    return track->lfo_target == target ? track->lfo_output : 0;
}

static void refresh_track(Track *track)
{
    if (track->flags & VOLUME_DIRTY) {
        s32 volume = track->volume * track->api_volume >> 5;
        volume = volume * (128 + lfo_for(track, TREMOLO)) >> 7;
        s32 pan = clamp(2 * track->pan + track->api_pan + lfo_for(track, AUTO_PAN), -128, 127);
        track->right = (128 + pan) * volume >> 8;
        track->left = (127 - pan) * volume >> 8;
    }
    if (track->flags & PITCH_DIRTY) {
        /* In 256ths of a semitone. */
        s32 pitch = 4 * (track->tune + track->bend * track->bend_range) +
                    256 * (track->key_shift + track->api_key_shift) + track->api_fraction +
                    16 * lfo_for(track, VIBRATO);
        track->semitones = pitch >> 8;
        track->fraction = pitch;
    }
}

static void set_volume(Channel *channel, const Track *track)
{
    s32 pan = channel->drum_pan;
    channel->right = clamp((128 + pan) * channel->velocity * track->right >> 14, 0, 255);
    channel->left = clamp((127 - pan) * channel->velocity * track->left >> 14, 0, 255);
}

static void set_pitch(Channel *channel, const Track *track)
{
    u32 kind = channel->type & VOICE_KIND;
    s32 key = channel->pitch_key + track->semitones;
    if (key < 0)
        key = 0;
    channel->frequency = kind == PCM
                             ? pcm_pitch((const Wave *)channel->source, key, track->fraction)
                             : SOUND_INFO->psg_pitch(kind, key, track->fraction);
}

void update_notes(Track *track)
{
    if (!(track->flags & (VOLUME_DIRTY | PITCH_DIRTY)))
        return;
    refresh_track(track);
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (!(channel->status & IN_USE)) {
            unlink_channel(channel);
            continue;
        }
        u8 dirty = 0;
        if (track->flags & VOLUME_DIRTY) {
            set_volume(channel, track);
            dirty |= PSG_VOLUME_DIRTY;
        }
        if (track->flags & PITCH_DIRTY) {
            set_pitch(channel, track);
            dirty |= PSG_PITCH_DIRTY;
        }
        if (channel->type & VOICE_KIND)
            channel->dirty |= dirty;
    }
    track->flags &= ~(VOLUME_DIRTY | PITCH_DIRTY);
}

/* Between equal priorities, the track at the lower address is the stronger. */
static int no_stronger_than(const Channel *channel, u32 priority, const Track *track)
{
    return channel->priority != priority ? channel->priority < priority
                                         : (u32)channel->track >= (u32)track;
}

static Channel *find_pcm_channel(u32 priority, const Track *track)
{
    SoundInfo *info = SOUND_INFO;
    Channel *released = 0, *held = 0;
    for (u32 i = 0; i < info->channel_count; i++) {
        Channel *channel = &info->channels[i];
        if (!(channel->status & IN_USE))
            return channel;
        Channel **weakest = channel->status & RELEASED ? &released : &held;
        if (!*weakest || no_stronger_than(channel, (*weakest)->priority, (*weakest)->track))
            *weakest = channel;
    }
    if (released)
        return released;
    return held && no_stronger_than(held, priority, track) ? held : 0;
}

static Channel *find_psg_channel(u32 kind, u32 priority, const Track *track)
{
    Channel *channel = &SOUND_INFO->psg_channels[kind - SQUARE1];
    int held = channel->status & IN_USE && !(channel->status & RELEASED);
    return !held || no_stronger_than(channel, priority, track) ? channel : 0;
}

/* Null for a split within a split. */
static const Voice *find_voice(const Track *track)
{
    const Voice *voice = &track->voice;
    if (voice->type & VOICE_KEY_SPLIT)
        voice = &voice->sub_bank[voice->key_map[track->key]];
    else if (voice->type & VOICE_RHYTHM)
        voice = &voice->sub_bank[track->key];
    return voice->type & (VOICE_KEY_SPLIT | VOICE_RHYTHM) ? 0 : voice;
}

static void load_channel(Channel *channel, const Track *track, const Voice *voice)
{
    int drum = track->voice.type & VOICE_RHYTHM;
    channel->status = STARTING;
    channel->type = voice->type;
    channel->source = voice->source;
    channel->envelope = voice->envelope;
    channel->pitch_key = drum ? voice->drum_key : track->key;
    channel->drum_pan = drum && voice->pan_sweep & 0x80 ? 2 * (voice->pan_sweep - 0xC0) : 0;
    channel->gate = track->gate;
    channel->written_key = track->key;
    channel->velocity = track->velocity;
    channel->echo_volume = track->echo_volume;
    channel->echo_length = track->echo_length;
    if (voice->type & VOICE_KIND) {
        int sweeps = !(voice->pan_sweep & 0x80) && voice->pan_sweep & 0x70;
        channel->sweep = sweeps ? voice->pan_sweep : 0x08;
        channel->length = voice->length;
    } else {
        channel->samples_left = track->sample_offset; /* until the mixer starts the note */
    }
    set_volume(channel, track);
    set_pitch(channel, track);
}

void note_on(u32 length_index, Player *player, Track *track)
{
    track->gate = tick_lengths[length_index];
    if (has_argument(track))
        track->key = *track->cursor++;
    if (has_argument(track))
        track->velocity = *track->cursor++;
    if (has_argument(track))
        track->gate += *track->cursor++;

    const Voice *voice = find_voice(track);
    if (!voice)
        return;
    u32 kind = voice->type & VOICE_KIND;
    u32 priority = clamp(player->priority + track->priority, 0, 255);
    Channel *channel = kind == PCM ? find_pcm_channel(priority, track)
                                   : find_psg_channel(kind, priority, track);
    if (!channel)
        return;

    link_channel(channel, track);
    channel->priority = priority;
    track->lfo_delay_count = track->lfo_delay;
    if (track->lfo_delay)
        reset_lfo(track);
    refresh_track(track);
    load_channel(channel, track, voice);
    /* Quirk: the track's older notes miss the change. Song: `note-on-clears-dirty-flags`. */
    track->flags &= ~(VOLUME_DIRTY | PITCH_DIRTY);
}

void end_tie(Track *track)
{
    if (has_argument(track))
        track->key = *track->cursor++;
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        int held = channel->status & (STARTING | STAGE) && !(channel->status & RELEASED);
        if (held && channel->written_key == track->key) {
            channel->status |= RELEASED;
            return;
        }
    }
}
