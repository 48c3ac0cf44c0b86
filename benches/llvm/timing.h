// The timing of ../common/mod.rs, for LLVM's side.

#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

constexpr size_t poolSize = 256;
constexpr size_t sampleCount = 60;

inline uint64_t seed(unsigned width) { return width * 0x9e3779b97f4a7c15; }

inline uint64_t nextLimb(uint64_t &state) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return state;
}

// Hides a pointer from the optimiser and makes it assume that the target is read, as Rust's black_box does.
template <class T> const T *blackBox(const T *pointer) {
  asm volatile("" : "+m"(pointer) : : "memory");
  return pointer;
}

// Times an operation on a pool of pairs, taken in turn. Prints "GROUP/CASE NANOSECONDS" for each sample.
template <class MakePair, class Operation>
void timePairs(const char *group, const std::string &name, size_t iterations, MakePair makePair, Operation operation) {
  std::vector<decltype(makePair())> pool;
  while (pool.size() < poolSize)
    pool.push_back(makePair());

  for (size_t sample = 0; sample < sampleCount; ++sample) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t index = 0; index < iterations; ++index) {
      const auto &[a, b] = *blackBox(&pool[index % poolSize]);
      const auto result = operation(a, b);
      blackBox(&result);
    }
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%s/%s %.2f\n", group, name.c_str(), elapsed.count() / iterations);
  }
}
