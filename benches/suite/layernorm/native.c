#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { FEATURES = 768, POOL = 4096 + FEATURES };
typedef union { float f; uint32_t u; } Pun;

// No value here is a NaN.
static inline float widen(uint16_t x) { return (Pun){.u = (uint32_t)x << 16}.f; }

static inline uint16_t to_bf16(float x) {
    uint32_t u = (Pun){x}.u;
    return (u + 0x7FFF + (u >> 16 & 1)) >> 16;
}

// Adding 2^14 rounds a subnormal result to a multiple of 2^-9, and leaves its code in the low bits.
static inline uint8_t to_fp8(float x) {
    float size = fabsf(x) < 448 ? fabsf(x) : 448;
    uint32_t u = (Pun){size}.u;
    uint32_t normal = ((u + 0x7FFFF + (u >> 20 & 1)) >> 20) - (120 << 3), subnormal = (Pun){size + 0x1p14f}.u;
    return ((Pun){x}.u >> 24 & 0x80) | (size < 0x1p-6f ? subnormal : normal);
}

static void random_vector(uint16_t *v, int size, float centre, float spread) {
    for (int i = 0; i < size; i++) v[i] = to_bf16(centre + spread * ((float)(int32_t)next() / 0x1p31f));
}

static void layer_norm(uint16_t *restrict out, const uint16_t *row, const uint16_t *weight, const uint16_t *bias) {
    float mean = 0, variance = 0;
    for (int i = 0; i < FEATURES; i++) mean += widen(row[i]);
    mean /= FEATURES;
    for (int i = 0; i < FEATURES; i++) {
        float d = widen(row[i]) - mean;
        variance += d * d;
    }
    float scale = 1 / sqrtf(variance / FEATURES + 1e-5f);
    for (int i = 0; i < FEATURES; i++)
        out[i] = to_bf16((widen(row[i]) - mean) * scale * widen(weight[i]) + widen(bias[i]));
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    static uint16_t activations[POOL], weight[FEATURES], bias[FEATURES], normal[FEATURES];
    static uint8_t codes[FEATURES];
    random_vector(activations, POOL, 0.5f, 4);
    random_vector(weight, FEATURES, 1, 0.5f);
    random_vector(bias, FEATURES, 0, 0.25f);
    uint32_t sum = 0;
    for (long row = 0; row < n; row++) {
        layer_norm(normal, activations + (next() >> 20), weight, bias);
        for (int i = 0; i < FEATURES; i++) codes[i] = to_fp8(widen(normal[i]) * 180);
        sum *= 31;
        for (int i = 0; i < FEATURES; i++) sum += codes[i];
    }
    printf("%u\n", sum);
}
