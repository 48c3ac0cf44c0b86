#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { LONGEST = 383 };

static inline long min(long a, long b) { return a < b ? a : b; }

static int random_strand(char *letters) {
    int length = 256 + (next() >> 25);
    for (int i = 0; i < length; i++) letters[i] = "ACGT"[next() >> 30];
    return length;
}

static long distance(const char *a, int a_length, const char *b, int b_length) {
    long rows[2][LONGEST + 1], *above = rows[0], *row = rows[1];
    for (int j = 0; j <= b_length; j++) above[j] = j;
    for (int i = 1; i <= a_length; i++) {
        long left = row[0] = i;
        // When clang unrolls this loop, it turns a minimum into a branch that mispredicts, and takes twice as long.
#pragma clang loop unroll(disable)
        for (int j = 1; j <= b_length; j++)
            row[j] = left = min(min(above[j - 1] + (a[i - 1] != b[j - 1]), above[j] + 1), left + 1);
        long *spare = above;
        above = row, row = spare;
    }
    return above[b_length];
}

int main(int argc, char **argv) {
    long n = atol(argv[1]), sum = 0;
    for (long i = 0; i < n; i++) {
        char a[LONGEST], b[LONGEST];
        int a_length = random_strand(a), b_length = random_strand(b);
        sum += distance(a, a_length, b, b_length);
    }
    printf("%ld\n", sum);
}
