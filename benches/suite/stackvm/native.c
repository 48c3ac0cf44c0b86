#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { PUSH, LOAD, STORE, ADD, SUB, MUL, LESS, JUMP_IF, JUMP_UNLESS, HALT };
enum { RADIUS, X, Y, COUNT };

typedef struct { uint8_t op; int32_t arg; } Instr;

static long run(const Instr *code, long *locals) {
    long stack[16], *top = stack;
    for (const Instr *pc = code;;) {
        Instr in = *pc++;
        switch (in.op) {
        case PUSH: *top++ = in.arg; break;
        case LOAD: *top++ = locals[in.arg]; break;
        case STORE: locals[in.arg] = *--top; break;
        case ADD: top--, top[-1] += *top; break;
        case SUB: top--, top[-1] -= *top; break;
        case MUL: top--, top[-1] *= *top; break;
        case LESS: top--, top[-1] = top[-1] < *top; break;
        case JUMP_IF: if (*--top) pc = code + in.arg; break;
        case JUMP_UNLESS: if (!*--top) pc = code + in.arg; break;
        case HALT: return *--top;
        }
    }
}

static const Instr program[] = {
    {LOAD, RADIUS}, {STORE, X},
    {LOAD, RADIUS}, {STORE, Y},
    {LOAD, X}, {LOAD, X}, {MUL}, {LOAD, Y}, {LOAD, Y}, {MUL}, {ADD},
    {LOAD, RADIUS}, {LOAD, RADIUS}, {MUL}, {LESS}, {JUMP_UNLESS, 20},
    {LOAD, COUNT}, {PUSH, 1}, {ADD}, {STORE, COUNT},
    {LOAD, Y}, {PUSH, 1}, {SUB}, {STORE, Y}, {LOAD, Y}, {JUMP_IF, 4},
    {LOAD, X}, {PUSH, 1}, {SUB}, {STORE, X}, {LOAD, X}, {JUMP_IF, 2},
    {LOAD, COUNT}, {HALT},
};

int main(int argc, char **argv) {
    long n = atol(argv[1]), sum = 0;
    for (long i = 0; i < n; i++) {
        long locals[4] = {[RADIUS] = 64 + (next() >> 26)};
        sum += run(program, locals);
    }
    printf("%ld\n", sum);
}
