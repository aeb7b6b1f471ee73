#include "operator/vector.hpp"

#include "operator/engine.hpp"
#include "support/check.hpp"

namespace sinter {

Mirror::Mirror(Context context, std::size_t bytes) : context_(std::move(context)), bytes_(bytes) {}

runtime::Device& Mirror::device(int side) const {
  return side == 0 ? context_.engine().host() : context_.engine().device();
}

void* Mirror::memory(int side) {
  Side& place = side_[side];
  if (place.borrowed != nullptr) return place.borrowed;
  if (place.owned.get() == nullptr) place.owned = runtime::Buffer(device(side), bytes_);
  return place.owned.get();
}

const void* Mirror::read(Memory where) {
  check(has_data(), "A vector is read before anything was put in it");
  const int side = index(where);
  if (!side_[side].current && bytes_ > 0) {
    device(1).copy(memory(side), memory(1 - side), bytes_,
                   side == 0 ? runtime::Copy::to_host : runtime::Copy::to_device);
  }
  side_[side].current = true;
  return memory(side);
}

void* Mirror::update(Memory where) {
  read(where);
  return write(where);
}

void* Mirror::write(Memory where) {
  const int side = index(where);
  void* result = memory(side);
  side_[side].current = true;
  side_[1 - side].current = false;
  version_++;
  return result;
}

void Mirror::copy_from(Memory where, const void* source) {
  void* target = write(where);
  if (bytes_ > 0 && target != source) device(index(where)).copy(target, source, bytes_, runtime::Copy::on_device);
}

void Mirror::borrow(Memory where, void* memory) {
  side_[index(where)].borrowed = memory;
  write(where);
}

void* Mirror::give_back(Memory where) {
  if (has_data()) read(where);
  side_[0].current = side_[1].current = false;
  return std::exchange(side_[index(where)].borrowed, nullptr);
}

void Vector::zero() {
  if (size() > 0) context().engine().device().zero(write(Memory::device), bytes());
}

}  // namespace sinter
