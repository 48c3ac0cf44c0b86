#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { TERMS = 24 };

static __float128 solve(const __float128 *coefficients, __float128 target) {
    __float128 x = 0, step;
    do {
        __float128 value = 0, slope = 0;
        for (int i = TERMS - 1; i >= 0; i--) {
            slope = slope * x + value;
            value = value * x + coefficients[i];
        }
        step = (value - target) / slope;
        x -= step;
    } while (__builtin_fabsf128(step) >= 0x1p-100);
    return x;
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    __float128 series[TERMS] = {1}, sum = 0;
    for (int k = 1; k < TERMS; k++) series[k] = series[k - 1] / k;
    for (long i = 0; i < n; i++) sum += solve(series, 0.75 + (__float128)next() * 0x1p-33);
    union { __float128 f; unsigned __int128 u; } bits = {sum};
    printf("%016" PRIx64 "%016" PRIx64 "\n", (uint64_t)(bits.u >> 64), (uint64_t)bits.u);
}
