// The job of ../apfloat.rs for LLVM's APFloat and APFixedPoint, on the same operands.

#include <utility>

#include <llvm/ADT/APFixedPoint.h>
#include <llvm/ADT/APFloat.h>

#include "timing.h"

using llvm::APFixedPoint;
using llvm::APFloat;
using llvm::APInt;

namespace {

const std::pair<const char *, const llvm::fltSemantics &> formats[] = {
    {"f8e4m3fn", APFloat::Float8E4M3FN()}, {"f16", APFloat::IEEEhalf()},   {"bf16", APFloat::BFloat()},
    {"f32", APFloat::IEEEsingle()},        {"f64", APFloat::IEEEdouble()}, {"f128", APFloat::IEEEquad()}};
constexpr unsigned fixedWidths[] = {16, 32, 64};
constexpr auto mode = APFloat::rmNearestTiesToEven;
constexpr size_t iterations = 1 << 14;

APFloat randomFloat(uint64_t &state, const llvm::fltSemantics &format) {
  const uint64_t limbs[] = {nextLimb(state), nextLimb(state) | uint64_t(1) << 63}, choice = nextLimb(state);
  APFloat value(APFloat::IEEEquad());
  value.convertFromAPInt(APInt(128, limbs), false, mode);
  value = scalbn(value, int(choice % 7) - 130, mode);
  if (choice >> 63)
    value.changeSign();
  bool inexact;
  value.convert(format, mode, &inexact);
  return value;
}

APFixedPoint randomFixed(uint64_t &state, unsigned width) {
  const int64_t raw = int64_t(nextLimb(state)) >> (64 - width * 3 / 4) | 1;
  return APFixedPoint(APInt(width, raw, true), llvm::FixedPointSemantics(width, width / 2, true, false, false));
}

// Each result is built where it is returned, so that it costs no more than the one copy that a fresh value needs.
struct FloatResult {
  APFloat value;
  APFloat::opStatus status;
  template <class Method>
  FloatResult(const APFloat &a, const APFloat &b, Method method) : value(a), status((value.*method)(b, mode)) {}
};

struct FixedResult {
  bool overflowed;
  APFixedPoint value;
  template <class Method>
  FixedResult(const APFixedPoint &a, const APFixedPoint &b, Method method) : value((a.*method)(b, &overflowed)) {}
};

template <auto onFloats, auto onFixed> void compare(const char *group) {
  for (const auto &named : formats) {
    uint64_t state = seed(APFloat::getSizeInBits(named.second));
    const auto makePair = [&] { return std::pair{randomFloat(state, named.second), randomFloat(state, named.second)}; };
    timePairs(group, named.first, iterations, makePair, [](auto &a, auto &b) { return FloatResult(a, b, onFloats); });
  }
  for (unsigned width : fixedWidths) {
    uint64_t state = seed(width);
    const auto makePair = [&] { return std::pair{randomFixed(state, width), randomFixed(state, width)}; };
    const std::string name = "fixed" + std::to_string(width);
    timePairs(group, name, iterations, makePair, [](auto &a, auto &b) { return FixedResult(a, b, onFixed); });
  }
}

} // namespace

int main() {
  compare<&APFloat::add, &APFixedPoint::add>("add");
  compare<&APFloat::multiply, &APFixedPoint::mul>("multiply");
  compare<&APFloat::divide, &APFixedPoint::div>("divide");
}
