#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { STAGES = 10, SIZE = 1 << STAGES };
typedef struct { int16_t re, im; } Complex;

static inline int16_t clamp16(int32_t v) { return v < INT16_MIN ? INT16_MIN : v > INT16_MAX ? INT16_MAX : v; }

// Halves a Q30 value, and rounds it to Q15.
static inline int16_t halve(int32_t v) { return clamp16((v + 0x8000) >> 16); }

static uint16_t reversed[SIZE];
static Complex twiddles[SIZE / 2];

static void transform(Complex *x) {
    for (int i = 0; i < SIZE; i++) {
        int j = reversed[i];
        if (i < j) {
            Complex t = x[i];
            x[i] = x[j], x[j] = t;
        }
    }
    for (int half = 1, stride = SIZE / 2; half < SIZE; half *= 2, stride /= 2)
        for (Complex *group = x; group < x + SIZE; group += 2 * half)
            for (int k = 0; k < half; k++) {
                Complex a = group[k], b = group[k + half], w = twiddles[k * stride];
                int32_t re = b.re * w.re - b.im * w.im, im = b.re * w.im + b.im * w.re;
                group[k] = (Complex){halve(a.re * 32768 + re), halve(a.im * 32768 + im)};
                group[k + half] = (Complex){halve(a.re * 32768 - re), halve(a.im * 32768 - im)};
            }
}

static int16_t to_q15(double v) { return clamp16(floor(v * 32768 + 0.5)); }

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    for (int i = 1; i < SIZE; i++) reversed[i] = reversed[i / 2] >> 1 | (i & 1) << (STAGES - 1);
    for (int k = 0; k < SIZE / 2; k++) {
        double angle = -2 * M_PI * k / SIZE;
        twiddles[k] = (Complex){to_q15(cos(angle)), to_q15(sin(angle))};
    }
    Complex x[SIZE];
    uint32_t sum = 0;
    for (long block = 0; block < n; block++) {
        for (int i = 0; i < SIZE; i++) {
            x[i].re = (int32_t)next() >> 17;
            x[i].im = (int32_t)next() >> 17;
        }
        transform(x);
        for (int i = 0; i < SIZE; i++) sum = sum * 31 + ((uint32_t)(uint16_t)x[i].im << 16 | (uint16_t)x[i].re);
    }
    printf("%u\n", sum);
}
