// The job of ../apint.rs for LLVM's APInt, on the same operands.

#include <utility>

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

#include "timing.h"

using llvm::APInt;

namespace {

constexpr unsigned widths[] = {64, 128, 192, 256, 320, 512, 521, 1024, 2048, 4096};

APInt randomValue(uint64_t &state, unsigned bits, unsigned width) {
  std::vector<uint64_t> limbs((bits + 63) / 64);
  for (uint64_t &limb : limbs)
    limb = nextLimb(state);
  return APInt(bits, limbs).zext(width);
}

template <class Operation> void byWidth(const char *name, unsigned rightShare, Operation operation) {
  for (unsigned width : widths) {
    uint64_t state = seed(width);
    const auto makePair = [&] {
      return std::pair{randomValue(state, width, width), randomValue(state, width / rightShare, width)};
    };
    timePairs(name, std::to_string(width), (size_t(1) << 24) / width, makePair, operation);
  }
}

} // namespace

int main() {
  byWidth("add", 1, [](const APInt &a, const APInt &b) { return a + b; });
  byWidth("multiply", 1, [](const APInt &a, const APInt &b) { return a * b; });
  byWidth("divide", 2, [](const APInt &a, const APInt &b) { return a.udiv(b); });
}
