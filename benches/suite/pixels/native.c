#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { WIDTH = 320, HEIGHT = 240, AREA = WIDTH * HEIGHT };

static inline uint16_t clamp12(int v) { return v < 0 ? 0 : v > 4095 ? 4095 : v; }

static void expose(uint16_t *restrict out, const uint16_t *raw, uint16_t black, uint16_t gain) {
    for (int i = 0; i < AREA; i++) {
        uint16_t level = raw[i] > black ? raw[i] - black : 0;
        out[i] = clamp12(level * gain >> 8);
    }
}

static void sharpen(uint16_t *restrict out, const uint16_t *in) {
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 1; x < WIDTH - 1; x++) {
            int i = y * WIDTH + x;
            int16_t quadruple = 8 * in[i] - (in[i - WIDTH] + in[i - 1] + in[i + 1] + in[i + WIDTH]) + 2;
            out[i] = clamp12(quadruple >> 2);
        }
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    static uint8_t curve[4096];
    static uint16_t raw[AREA], exposed[AREA], sharp[AREA];
    for (int i = 0; i < 4096; i++) curve[i] = sqrt(16 * i);
    for (int i = 0; i < AREA; i++) raw[i] = i % WIDTH * 9 + (next() >> 22);
    uint32_t sum = 0;
    for (long frame = 0; frame < n; frame++) {
        uint16_t black = next() >> 24, gain = 224 + (next() >> 25);
        expose(exposed, raw, black, gain);
        sharpen(sharp, exposed);
        uint32_t histogram[256] = {0};
        for (int i = 0; i < AREA; i++) histogram[curve[sharp[i]]]++;
        for (int i = 0; i < 256; i++) sum = sum * 31 + histogram[i];
    }
    printf("%u\n", sum);
}
