#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { TRACKS = 8, BLOCK = 512, TRACK = 4096 + BLOCK, MAX24 = (1 << 23) - 1 };

static inline int32_t clamp(int32_t v, int32_t max) { return v < -max - 1 ? -max - 1 : v > max ? max : v; }

static void mix(int32_t *restrict bus, const int32_t *track, int16_t gain) {
    for (int i = 0; i < BLOCK; i++) {
        int32_t scaled = ((int64_t)track[i] * gain + (1 << 13)) >> 14;
        bus[i] = clamp(bus[i] + clamp(scaled, MAX24), MAX24);
    }
}

static int32_t master(int16_t *out, const int32_t *bus) {
    int32_t peak = 0;
    for (int i = 0; i < BLOCK; i++) {
        int32_t x = bus[i];
        out[i] = clamp((x + 127 + (x >> 8 & 1)) >> 8, INT16_MAX);
        peak = abs(x) > peak ? abs(x) : peak;
    }
    return clamp(peak, MAX24);
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    static int32_t tracks[TRACKS][TRACK];
    for (int t = 0; t < TRACKS; t++)
        for (int i = 0; i < TRACK; i++) tracks[t][i] = (int32_t)next() >> 11;
    uint32_t sum = 0;
    for (long block = 0; block < n; block++) {
        int32_t bus[BLOCK] = {0};
        int16_t out[BLOCK];
        for (int t = 0; t < TRACKS; t++) {
            uint32_t start = next() >> 20;
            mix(bus, tracks[t] + start, next() >> 16);
        }
        sum = sum * 31 + master(out, bus);
        for (int i = 0; i < BLOCK; i++) sum += (uint16_t)out[i];
    }
    printf("%u\n", sum);
}
