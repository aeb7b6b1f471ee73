#pragma once

#include "body.hpp"

namespace elasticity {

/// A body's state after its last whole step, as checkpoints keep it. The body itself may be part of the way through the
/// next step when a run fails.
class SavedState {
 public:
  /// A state that is not `wanted` stays empty, and takes no memory.
  SavedState(Body& body, bool wanted);

  std::vector<sinter::NamedField> fields;
  std::map<std::string, sinter::PointData> histories;
  std::map<std::string, sinter::Particles> points;

  /// From the body, and back.
  void take();
  void put_back();

 private:
  void copy(bool from_body);

  Body& body_;
  std::vector<sinter::Handle<Vec>> vectors_;
};

}  // namespace elasticity
