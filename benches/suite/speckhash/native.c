#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { ROUNDS = 23, BLOCKS = 256, MASK = 0xFFFFFF };
typedef unsigned __int128 u128;

static inline void speck_round(uint32_t *x, uint32_t *y, uint32_t key) {
    *x = (((*x >> 8 | *x << 16) + *y) ^ key) & MASK;
    *y = ((*y << 3 | *y >> 21) & MASK) ^ *x;
}

static uint64_t encrypt(uint64_t block, u128 key) {
    uint32_t x = block >> 24, y = block & MASK;
    uint32_t k = key & MASK, l0 = key >> 24 & MASK, l1 = key >> 48 & MASK, l2 = key >> 72;
    for (int i = 0; i < ROUNDS; i++) {
        speck_round(&x, &y, k);
        uint32_t l = l0;
        speck_round(&l, &k, i);
        l0 = l1, l1 = l2, l2 = l;
    }
    return (uint64_t)x << 24 | y;
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    u128 message[BLOCKS] = {0};
    for (int i = 0; i < BLOCKS; i++)
        for (int word = 0; word < 3; word++) message[i] = message[i] << 32 | next();
    uint64_t digest = 0x6a09e667f3bc;
    for (long pass = 0; pass < n; pass++)
        for (int i = 0; i < BLOCKS; i++) digest ^= encrypt(digest, message[i]);
    printf("%012" PRIx64 "\n", digest);
}
