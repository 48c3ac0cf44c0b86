import sys

from gmpy2 import mpz


def pair(k):
    if k == 0:
        return mpz(0), mpz(1)
    a, b = pair(k // 2)
    even, odd = a * (2 * b - a), a * a + b * b
    return (odd, even + odd) if k % 2 else (even, odd)


def main(n):
    digits = pair(n)[0].digits()
    print(
        len(digits),
        sum(digits.encode()) - ord("0") * len(digits),
        digits[:10],
        digits[-10:],
    )


main(int(sys.argv[1]))
