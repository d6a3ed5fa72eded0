/* A port of the bundled Apple II sweep, which prints its trace with earwitness.h:
 *
 *     cc -I include examples/sweep.c -o sweep
 *     ./sweep | earwitness compare -i 101 --against -
 */
#include "earwitness.h"

int main(void)
{
    ew_trace trace;
    ew_begin(&trace, stdout, "apple2", EW_BY_CYCLE);
    unsigned cycle = 208; /* from the call to the first toggle */
    for (int pass = 0; pass < 3; pass++) {
        for (unsigned delay = 200; delay >= 40; delay -= 4) {
            for (int toggle = 0; toggle < 13; toggle++) {
                ew_cycle(&trace, cycle);
                ew_toggle(&trace);
                cycle += 18 + 5 * delay;
            }
            cycle += delay > 40 ? 36 : 130; /* to the next pitch, or the next pass */
        }
    }
    return ew_end(&trace);
}
