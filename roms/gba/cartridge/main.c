/* What the cartridge does when booted: it plays its songs in turn, for ever. */
#include "../driver/mp2k.h"

enum { FRAMES_BEFORE_FADE = 45 * 60, FRAMES_PER_FADE_STEP = 16, FRAMES_BETWEEN_SONGS = 90 };

static void run_frame(void)
{
    while (VCOUNT == VISIBLE_LINES) {}
    while (VCOUNT != VISIBLE_LINES) {}
    m4aSoundVSync();
    SoundMain();
}

static void play(u16 number)
{
    Player *player = gMPlayTable[gSongTable[number].player].player;
    m4aSongNumStart(number);
    for (u32 frame = 0; !(player->status & PLAYER_PAUSED); frame++) {
        if (frame == FRAMES_BEFORE_FADE)
            m4aMPlayFadeOut(player, FRAMES_PER_FADE_STEP);
        run_frame();
    }
    for (u32 frame = 0; frame < FRAMES_BETWEEN_SONGS; frame++)
        run_frame();
}

int main(void)
{
    WAITCNT = 0x4014;
    m4aSoundInit();
    for (;;)
        for (u16 number = 0; gSongTable[number].song; number++)
            play(number);
}
