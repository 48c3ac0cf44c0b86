"""Prints a program in plain Go of at least LINES lines, all of them reachable.

    python large_program.py [LINES]

The program is made of units. Each is one of the templates below, with its own names and
with random types, numbers and expressions. It is the same on every run.
"""

import random
import re
import sys

PRELUDE = """package main

import "fmt"

type Number interface {
	~int | ~int32 | ~int64 | ~uint16 | ~uint32 | ~uint64
}

func Fold[T, A any](xs []T, acc A, f func(A, T) A) A {
	for _, x := range xs {
		acc = f(acc, x)
	}
	return acc
}

func Series[T Number](seed, n int) []T {
	xs := make([]T, n)
	for i := range xs {
		seed = (seed*1103 + 12345) % 65521
		xs[i] = T(seed % 1000)
	}
	return xs
}
"""

# `@` is the unit's number, `$T` its integer type, `$N` a small number, and `$E(a b)` an
# expression over those names.
TEMPLATES = [
    """
type Item@ struct {
	name  string
	count $T
	price $T
}

type Store@ struct {
	items map[string]*Item@
	order []string
}

func (s *Store@) Add(name string, count, price $T) {
	if item, ok := s.items[name]; ok {
		item.count += $E(count item.price)
		return
	}
	s.items[name] = &Item@{name: name, count: count, price: $E(price count)}
	s.order = append(s.order, name)
}

func (s *Store@) Total() (total $T) {
	for _, name := range s.order {
		item := s.items[name]
		total += $E(item.count item.price total)
	}
	return
}

func unit@(seed int) string {
	store := &Store@{items: map[string]*Item@{}}
	for i, x := range Series[$T](seed, $N+10) {
		store.Add(fmt.Sprintf("item%d", x%$N), x, $T(i))
	}
	return fmt.Sprint(len(store.order), store.Total())
}
""",
    """
type Op@ uint8

const (
	Push@ Op@ = iota
	Mix@
	Swap@
	Drop@
)

type Machine@ struct {
	stack [16]$T
	top   int
}

func (m *Machine@) Step(op Op@, x $T) error {
	if op != Push@ && m.top < 2 {
		return fmt.Errorf("operation %d needs two operands", op)
	}
	switch op {
	case Push@:
		m.stack[m.top] = $E(x)
		m.top = min(m.top+1, len(m.stack)-1)
	case Mix@:
		a, b := m.stack[m.top-1], m.stack[m.top-2]
		m.stack[m.top-1] = $E(a b x)
	case Swap@:
		m.stack[0], m.stack[1] = m.stack[1], m.stack[0]
	default:
		m.top--
	}
	return nil
}

func unit@(seed int) string {
	var m Machine@
	failures := 0
	for _, x := range Series[$T](seed, $N+30) {
		if err := m.Step(Op@(x%5%4), x); err != nil {
			failures++
		}
	}
	return fmt.Sprint(failures, m.stack[:m.top])
}
""",
    """
type Filter@ interface {
	Next(x $T) $T
}

type Gain@ $T

func (g Gain@) Next(x $T) $T {
	gain := $T(g)
	return $E(x gain)
}

type Delay@ struct {
	Gain@
	taps []$T
}

func (d *Delay@) Next(x $T) $T {
	sum := d.Gain@.Next(x)
	for i := len(d.taps) - 1; i > 0; i-- {
		d.taps[i] = d.taps[i-1]
		sum += $E(d.taps[i] x)
	}
	d.taps[0] = x
	return sum
}

func unit@(seed int) string {
	chain := []Filter@{Gain@($N), &Delay@{$N, make([]$T, $N)}}
	var peak $T
	for _, x := range Series[$T](seed, $N+20) {
		for _, filter := range chain {
			x = filter.Next(x)
			if delay, ok := filter.(*Delay@); ok && x > peak {
				peak = $E(x delay.taps[0])
			}
		}
	}
	return fmt.Sprintf("%#x", peak)
}
""",
    """
type Tree@[K Number, V any] struct {
	left, right *Tree@[K, V]
	key         K
	value       V
}

func (t *Tree@[K, V]) Put(key K, value V) *Tree@[K, V] {
	switch {
	case t == nil:
		return &Tree@[K, V]{key: key, value: value}
	case key < t.key:
		t.left = t.left.Put(key, value)
	case key > t.key:
		t.right = t.right.Put(key, value)
	}
	return t
}

func (t *Tree@[K, V]) Walk(visit func(K, V)) {
	if t != nil {
		t.left.Walk(visit)
		visit(t.key, t.value)
		t.right.Walk(visit)
	}
}

func unit@(seed int) string {
	var tree *Tree@[$T, bool]
	keys := Series[$T](seed, $N+15)
	for i, key := range keys {
		tree = tree.Put($E(key), i%$N == 0)
	}
	hash := Fold(keys, $T($N), func(acc, key $T) $T { return $E(acc key) })
	tree.Walk(func(key $T, marked bool) {
		if marked {
			hash = $E(hash key)
		}
	})
	return fmt.Sprint(hash)
}
""",
    """
func scan@(text string) (words []string, sum $T) {
	start := -1
	flush := func(end int) {
		if start >= 0 {
			words = append(words, text[start:end])
		}
		start = -1
	}
	defer flush(len(text))
	for i, r := range text {
		switch {
		case r >= '0' && r <= '9':
			digit := $T(r - '0')
			sum = $E(sum digit)
		case r == ' ' || r == ',':
			flush(i)
		case start < 0:
			start = i
		}
	}
	return words, sum
}

func unit@(seed int) string {
	words, sum := scan@(fmt.Sprintf("unit @, seed %d of $N parts", seed))
	lengths := map[int]int{}
	for _, word := range words {
		lengths[len(word)]++
	}
	return fmt.Sprintf("%q %d %v", words, sum, lengths)
}
""",
    """
type Grid@ [6][6]$T

func (g *Grid@) Relax() (changed bool) {
	for row := 1; row < len(g)-1; row++ {
		for col := 1; col < len(g[row])-1; col++ {
			north, west := g[row-1][col], g[row][col-1]
			next := $E(north west g[row+1][col] g[row][col+1])
			if next%$N == 0 {
				continue
			} else if next != g[row][col] {
				g[row][col], changed = next, true
			}
		}
	}
	return changed
}

func unit@(seed int) string {
	var grid Grid@
	for i, x := range Series[$T](seed, 36) {
		grid[i/6][i%6] = $E(x)
	}
	rounds := 0
	for rounds < $N && grid.Relax() {
		rounds++
	}
	mean := float64(grid[2][3]) / float64(rounds+1)
	return fmt.Sprintf("%d %.3f", rounds, mean)
}
""",
]
TYPES = ["int", "int32", "int64", "uint16", "uint32", "uint64"]


def expression(rng: random.Random, names: list[str]) -> str:
    """One that uses every name."""
    terms = []
    for name in rng.sample(names, len(names)):
        operator = rng.choice(["*", "/", "%", "&", "<<", ">>"])
        terms.append(f"{name}{operator}{rng.randint(2, 13)}")
    text = terms[0]
    for term in terms[1:]:
        text += f" {rng.choice('+-^|')} {term}"
    return text


def unit(rng: random.Random, number: int) -> str:
    text = rng.choice(TEMPLATES).replace("@", str(number))
    text = text.replace("$T", rng.choice(TYPES))
    text = re.sub(r"\$N", lambda _: str(rng.randint(2, 12)), text)
    return re.sub(r"\$E\((.*?)\)", lambda m: expression(rng, m[1].split()), text)


def main() -> None:
    lines_left = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    rng = random.Random(1)
    units: list[str] = []
    calls: list[str] = []
    while lines_left > 0:
        number = len(units)
        units.append(unit(rng, number))
        calls.append(f"\tfmt.Println({number}, unit{number}({rng.randint(1, 9999)}))\n")
        lines_left -= units[-1].count("\n") + 1
    print(PRELUDE + "".join(units) + "\nfunc main() {\n" + "".join(calls) + "}")


if __name__ == "__main__":
    main()
