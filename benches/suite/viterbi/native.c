#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { STATES = 64, FRAME = 256, POLY_A = 0155, POLY_B = 0117, WORST = 63 };

static inline uint8_t min(uint8_t a, uint8_t b) { return a < b ? a : b; }

static inline uint8_t transmit(int bit) {
    int level = 5 * bit - 2 + (int)(next() >> 30);
    level += next() >> 30;
    return level < 0 ? 0 : level > 7 ? 7 : level;
}

static uint8_t level_a[STATES / 2], level_b[STATES / 2], from_upper[FRAME][STATES];

static void decode(uint8_t received[][2], uint8_t *decoded) {
    uint8_t metrics[STATES], updated[STATES];
    memset(metrics, WORST, STATES);
    metrics[0] = 0;
    for (int t = 0; t < FRAME; t++) {
        uint8_t first = received[t][0], second = received[t][1];
        for (int s = 0; s < STATES / 2; s++) {
            uint8_t match = (first ^ level_a[s]) + (second ^ level_b[s]), mismatch = 14 - match;
            uint8_t lower = metrics[s], upper = metrics[s + STATES / 2];
            uint8_t a = min(lower + match, WORST), b = min(upper + mismatch, WORST);
            updated[2 * s] = min(a, b), from_upper[t][2 * s] = b < a;
            a = min(lower + mismatch, WORST), b = min(upper + match, WORST);
            updated[2 * s + 1] = min(a, b), from_upper[t][2 * s + 1] = b < a;
        }
        uint8_t best = WORST;
        for (int s = 0; s < STATES; s++) best = min(best, updated[s]);
        for (int s = 0; s < STATES; s++) metrics[s] = updated[s] - best;
    }
    unsigned state = 0;
    while (metrics[state]) state++;
    for (int t = FRAME - 1; t >= 0; t--) {
        decoded[t] = state & 1;
        state = state >> 1 | from_upper[t][state] << 5;
    }
}

int main(int argc, char **argv) {
    long n = atol(argv[1]), wrong = 0;
    for (int s = 0; s < STATES / 2; s++) {
        level_a[s] = 7 * __builtin_parity(2 * s & POLY_A);
        level_b[s] = 7 * __builtin_parity(2 * s & POLY_B);
    }
    uint8_t sent[FRAME], decoded[FRAME], received[FRAME][2];
    uint32_t sum = 0;
    for (long frame = 0; frame < n; frame++) {
        unsigned history = 0;
        for (int t = 0; t < FRAME; t++) {
            sent[t] = next() >> 31;
            history = history << 1 | sent[t];
            received[t][0] = transmit(__builtin_parity(history & POLY_A));
            received[t][1] = transmit(__builtin_parity(history & POLY_B));
        }
        decode(received, decoded);
        for (int t = 0; t < FRAME; t++) {
            sum = sum * 31 + decoded[t];
            wrong += decoded[t] ^ sent[t];
        }
    }
    printf("%u %ld\n", sum, wrong);
}
