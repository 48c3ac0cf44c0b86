#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t seed = 1;
static inline uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

enum { ADD, MUL, SUB, DIV };
enum { VARIABLES = 4, SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS };

// Linear probing in a table that is never more than half full. An id of 0 marks a free slot.
typedef struct { int32_t op, left, right, id; } Slot;
typedef struct { Slot slots[SLOTS]; int32_t count; } Graph;

static int32_t intern(Graph *g, int32_t op, int32_t left, int32_t right) {
    if ((op == ADD || op == MUL) && left > right) {
        int32_t larger = left;
        left = right, right = larger;
    }
    uint64_t hash = ((uint64_t)left << 32 ^ (uint64_t)right << 2 ^ op) * 0x9E3779B97F4A7C15;
    for (size_t i = hash >> (64 - SLOT_BITS);; i = (i + 1) % SLOTS) {
        Slot *s = &g->slots[i];
        if (!s->id) *s = (Slot){op, left, right, VARIABLES + g->count++};
        if (s->op == op && s->left == left && s->right == right) return s->id;
    }
}

static int32_t random_tree(Graph *g, int depth) {
    int32_t choice = next() >> 30;
    if (depth == 0) return choice;
    int32_t left = random_tree(g, depth - 1), right = random_tree(g, depth - 1);
    return intern(g, choice, left, right);
}

int main(int argc, char **argv) {
    long n = atol(argv[1]), sum = 0;
    static Graph g;
    for (long i = 0; i < n; i++) {
        memset(&g, 0, sizeof g);
        sum += random_tree(&g, 12);
    }
    printf("%ld\n", sum);
}
