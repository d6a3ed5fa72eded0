/* The peer: mgba CARTRIDGE SECONDS OUTPUT boots a cartridge on libmgba, with no video, and writes
 * its sound as raw 48 kHz 16-bit stereo. */
#include <mgba/core/blip_buf.h>
#include <mgba/core/core.h>
#include <mgba/core/log.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 48000, BUFFER = 2048 };

static void discard(struct mLogger *logger, int category, enum mLogLevel level, const char *format,
                    va_list arguments)
{
}

int main(int count, char **arguments)
{
    static struct mLogger logger = { .log = discard };
    static short samples[2 * BUFFER];
    mLogSetDefaultLogger(&logger);
    struct mCore *core = count == 4 ? mCoreFind(arguments[1]) : NULL;
    FILE *output = core ? fopen(arguments[3], "wb") : NULL;
    if (!output || !core->init(core) || !mCoreLoadFile(core, arguments[1]))
        return 2;
    mCoreInitConfig(core, NULL);
    core->setAudioBufferSize(core, BUFFER);
    struct blip_t *sides[] = { core->getAudioChannel(core, 0), core->getAudioChannel(core, 1) };
    for (int side = 0; side < 2; side++)
        blip_set_rates(sides[side], core->frequency(core), RATE);
    core->reset(core);

    for (long left = atol(arguments[2]) * RATE; left > 0;) {
        core->runFrame(core);
        int ready = blip_samples_avail(sides[0]);
        for (int side = 0; side < 2; side++)
            blip_read_samples(sides[side], samples + side, ready, 1);
        left -= fwrite(samples, 2 * sizeof *samples, ready, output);
        if (ferror(output))
            return 2;
    }
    return fclose(output) ? 2 : 0;
}
