#include "ceed/array.hpp"

#include <cstring>

namespace sinter::ceed {

void Array::adopt(Memory where, void* memory) noexcept {
  void* const old = std::exchange(adopted_[static_cast<int>(where)], memory);
  if (old != nullptr && old != memory) ceed_->free_memory(where, old);
}

void Array::reset(std::shared_ptr<Mirror> mirror) noexcept {
  mirror_ = std::move(mirror);
  adopt(Memory::host, nullptr);
  adopt(Memory::device, nullptr);
}

bool Array::borrows(CeedMemType type) const {
  if (!mirror_) return false;
  const Memory where = ceed_->memory(type);
  return mirror_->borrows(where) && adopted_[static_cast<int>(where)] == nullptr;
}

void Array::check_no_writer() const {
  require(!writer_, CEED_ERROR_ACCESS, "Cannot grant {} access: it is out for writing; restore it first", kind_);
}

void Array::check_idle() const {
  check_no_writer();
  require(readers_ == 0, CEED_ERROR_ACCESS, "Cannot grant {} access: it is out for reading; restore it first", kind_);
}

void Array::check_unused() const {
  require(!writer_ && readers_ == 0, CEED_ERROR_ACCESS, "The {} is out for {}; restore it before destroying it", kind_,
          writer_ ? "writing" : "reading");
}

Mirror& Array::for_reading() const {
  check_no_writer();
  require(has_data(), CEED_ERROR_BACKEND, "The {} holds no values: they were never set, or were taken", kind_);
  return *mirror_;
}

Mirror& Array::for_writing() const {
  check_idle();
  require(mirror_ != nullptr, CEED_ERROR_BACKEND, "The {} has no memory", kind_);
  return *mirror_;
}

Mirror& Array::for_updating() const {
  check_idle();
  return for_reading();
}

void Array::set(CeedMemType type, CeedCopyMode mode, void* memory) {
  Mirror& mirror = for_writing();
  const Memory where = ceed_->memory_of(type, memory);
  if (mirror.bytes() == 0) {
    if (mode == CEED_OWN_POINTER) adopt(where, memory);
  } else if (mode != CEED_COPY_VALUES) {
    require(memory != nullptr, CEED_ERROR_INCOMPLETE, "NULL cannot be the {} of {} bytes", kind_, mirror.bytes());
    mirror.borrow(where, memory);
    if (memory != adopted_[static_cast<int>(where)]) adopt(where, mode == CEED_OWN_POINTER ? memory : nullptr);
  } else if (memory != nullptr) {
    mirror.copy_from(where, memory);
  } else if (!mirror.has_data()) {
    std::memset(mirror.write(Memory::host), 0, mirror.bytes());
  }
}

void* Array::take(CeedMemType type) {
  Mirror& mirror = for_updating();
  if (mirror.bytes() == 0) return nullptr;
  require(borrows(type), CEED_ERROR_BACKEND, "Only a {} {} that was set with CEED_USE_POINTER can be taken",
          CeedMemTypes[type], kind_);
  return mirror.give_back(ceed_->memory(type));
}

const void* Array::begin_read(CeedMemType type) {
  Mirror& mirror = for_reading();
  const void* memory = mirror.bytes() == 0 ? nullptr : mirror.read(ceed_->memory(type));
  ceed_->note_loan(type, memory);
  readers_++;
  return memory;
}

void* Array::begin_write(CeedMemType type, bool keep) {
  Mirror& mirror = keep ? for_updating() : for_writing();
  const Memory where = ceed_->memory(type);
  void* memory = nullptr;
  if (mirror.bytes() > 0) memory = keep ? mirror.update(where) : mirror.write(where);
  ceed_->note_loan(type, memory);
  writer_ = true;
  return memory;
}

void Array::end_read() {
  require(readers_ > 0, CEED_ERROR_ACCESS, "The {} cannot be restored: it is not out for reading", kind_);
  readers_--;
}

void Array::end_write() {
  require(writer_, CEED_ERROR_ACCESS, "The {} cannot be restored: it is not out for writing", kind_);
  writer_ = false;
}

}  // namespace sinter::ceed
