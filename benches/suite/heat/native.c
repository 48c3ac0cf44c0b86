#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { SIDE = 130 };
typedef _Float16 Row[SIDE];

// One operation to a statement, since only an assignment is sure to round to half precision.
static void diffuse(Row *restrict out, const Row *in) {
    const _Float16 rate = 0.2;
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++) {
            _Float16 flow = in[y - 1][x] + in[y + 1][x], centre = 4 * in[y][x];
            flow += in[y][x - 1];
            flow += in[y][x + 1];
            flow -= centre;
            flow *= rate;
            out[y][x] = in[y][x] + flow;
        }
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    static Row plates[2][SIDE];
    for (long step = 0; step < n; step++) {
        uint32_t y = 1 + (next() >> 25), x = 1 + (next() >> 25);
        plates[step & 1][y][x] += 100;
        diffuse(plates[~step & 1], plates[step & 1]);
    }
    uint32_t sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) sum = sum * 31 + (union { _Float16 f; uint16_t u; }){plates[n & 1][y][x]}.u;
    printf("%u\n", sum);
}
