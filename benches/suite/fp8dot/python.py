import sys

import numpy as np
from ml_dtypes import bfloat16, float8_e4m3fn


def lcg():
    seed = 1
    while True:
        seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
        yield seed


# Each dot product is sequential, so the vector runs across a batch of them.
def main(n):
    words = lcg()

    def random_vector():
        bits = (np.fromiter(words, np.uint32, 4096 + 256) >> 24 & 0xBF).astype(np.uint8)
        return bits.view(float8_e4m3fn).astype(np.float32)

    a, b = random_vector(), random_vector()
    total = 0.0
    for start in range(0, n, 8192):
        size = min(8192, n - start)
        i, j = (np.fromiter(words, np.int64, 2 * size) >> 20).reshape(size, 2).T.copy()
        acc = np.zeros(size, bfloat16)
        for k in range(256):
            acc = (a[k:].take(i) * b[k:].take(j) + acc.astype(np.float32)).astype(
                bfloat16
            )
        total += acc.astype(np.float64).sum()
    print(int(total * 2**18))


main(int(sys.argv[1]))
