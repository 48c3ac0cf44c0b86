// The job of ../apint.rs for LLVM's APInt, on the same operands. Prints "OPERATION/WIDTH NANOSECONDS" for each sample.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

using llvm::APInt;

namespace {

constexpr unsigned widths[] = {64, 128, 192, 256, 320, 512, 521, 1024, 2048, 4096};
constexpr size_t poolSize = 256;
constexpr size_t sampleCount = 60;

uint64_t nextLimb(uint64_t &state) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return state;
}

APInt randomValue(uint64_t &state, unsigned bits, unsigned width) {
  std::vector<uint64_t> limbs((bits + 63) / 64);
  for (uint64_t &limb : limbs)
    limb = nextLimb(state);
  return APInt(bits, limbs).zext(width);
}

// Hides a pointer from the optimiser and makes it assume that the target is read, as Rust's black_box does.
template <class T> const T *blackBox(const T *pointer) {
  asm volatile("" : "+m"(pointer) : : "memory");
  return pointer;
}

template <class Operation> void byWidth(const char *name, unsigned rightShare, Operation operation) {
  for (unsigned width : widths) {
    uint64_t state = width * 0x9e3779b97f4a7c15;
    std::vector<std::pair<APInt, APInt>> pool;
    while (pool.size() < poolSize) {
      APInt left = randomValue(state, width, width);
      pool.emplace_back(left, randomValue(state, width / rightShare, width));
    }

    const size_t iterations = (size_t(1) << 24) / width;
    for (size_t sample = 0; sample < sampleCount; ++sample) {
      const auto start = std::chrono::steady_clock::now();
      for (size_t index = 0; index < iterations; ++index) {
        const auto &[a, b] = *blackBox(&pool[index % poolSize]);
        const APInt result = operation(a, b);
        blackBox(&result);
      }
      const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
      std::printf("%s/%u %.2f\n", name, width, elapsed.count() / iterations);
    }
  }
}

} // namespace

int main() {
  byWidth("add", 1, [](const APInt &a, const APInt &b) { return a + b; });
  byWidth("multiply", 1, [](const APInt &a, const APInt &b) { return a * b; });
  byWidth("divide", 2, [](const APInt &a, const APInt &b) { return a.udiv(b); });
}
