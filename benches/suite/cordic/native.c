#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { STEPS = 18, MASK = 0xFFFFF, START = (int)(0.6072529350 * (1 << 18)) };

// Angles sit in the top 24 bits of a word, where they wrap by themselves.
static uint32_t arctangents[STEPS];

// Negates v if the mask is all ones.
static inline int32_t flip(int32_t v, int32_t mask) { return (v ^ mask) - mask; }

// The coordinates stay near the unit circle, so they never wrap.
static inline void rotate(uint32_t z, int32_t *sine, int32_t *cosine) {
    int32_t behind = (int32_t)(z + 0x40000000) >> 31, x = flip(START, behind), y = 0;
    z += behind & 0x80000000;
    for (int i = 0; i < STEPS; i++) {
        int32_t sign = (int32_t)z >> 31, dx = flip(y >> i, sign), dy = flip(x >> i, sign);
        x -= dx, y += dy, z -= flip(arctangents[i], sign);
    }
    *sine = y, *cosine = x;
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    for (int i = 0; i < STEPS; i++) arctangents[i] = (uint32_t)(atan(ldexp(1, -i)) / (2 * M_PI) * (1 << 24)) << 8;
    uint32_t phase = 0, sum = 0;
    for (long hop = 0; hop < n; hop++) {
        uint32_t frequency = next() & ~0xFFu;
        for (int i = 0; i < 256; i++) {
            int32_t sine, cosine;
            rotate(phase += frequency, &sine, &cosine);
            sum = sum * 31 + ((uint32_t)sine << 12) + (cosine & MASK);
        }
    }
    printf("%u\n", sum);
}
