#include "trend.hpp"

namespace elasticity {

using sinter::call;

bool Trend::extrapolate(Vec push, Vec from, Vec u) {
  // The square of the cosine of an angle of two degrees.
  constexpr double parallel = 0.999;
  if (push_ == nullptr) call(VecDuplicate(push, push_.out()));
  call(VecCopy(push, push_));
  if (last_push_ == nullptr) return false;
  double now = 0, last = 0, both = 0;
  call(VecDot(push, push, &now));
  call(VecDot(last_push_, last_push_, &last));
  call(VecDot(push, last_push_, &both));
  if (!(both > 0 && both / now * both / last > parallel)) return false;
  call(VecWAXPY(u, both / last, last_motion_, from));
  return true;
}

void Trend::remember(Vec from, Vec to) {
  if (last_motion_ == nullptr) call(VecDuplicate(to, last_motion_.out()));
  call(VecWAXPY(last_motion_, -1, from, to));
  std::swap(push_, last_push_);
}

}  // namespace elasticity
