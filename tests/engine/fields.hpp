// Pieces of specs with QFunctions.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "qfunctions.h"
#include "support.hpp"

namespace sinter::testing {

inline spec::QFunction qfunction(spec::QFunction::Pointer pointer, const std::string& location) {
  const std::size_t colon = location.rfind(':');
  return {pointer, location.substr(0, colon), location.substr(colon + 1)};
}

/// Gives the problem the function Mix, with its data.
inline void mix(Problem& problem) {
  spec::Operator& op = problem.spec;
  op.function = qfunction(Mix, Mix_loc);
  problem.data = {static_cast<int>(op.inputs.size()), static_cast<int>(op.outputs.size())};
  for (const spec::Field& field : op.inputs) problem.data.push_back(field.is_active() ? field.size() : -field.size());
  for (const spec::Field& field : op.outputs) problem.data.push_back(field.size());
}

/// Adds a passive vector of random values, and returns its index.
inline int add_passive(Problem& problem, std::int64_t size) {
  problem.passive.push_back(random_values(size, 10 + problem.passive.size()));
  return static_cast<int>(problem.passive.size()) - 1;
}

/// Up to `most` points in each cell and none in some, stored in a shuffled order unless `components` is 1.
inline std::shared_ptr<spec::Restriction> scattered_points(std::int64_t cells, int most, int components,
                                                           unsigned seed = 3) {
  std::mt19937 random(seed);
  spec::Restriction points{
      .kind = spec::Restriction::Kind::points, .cells = cells, .components = components, .starts = {0}};
  for (std::int64_t cell = 0; cell < cells; cell++) {
    points.starts.push_back(points.starts.back() + (cell % 5 == 1 ? 0 : static_cast<int>(random() % (most + 1))));
  }
  points.size = std::int64_t{points.starts.back()} * components;
  points.offsets.resize(components == 1 ? 0 : points.starts.back());
  std::iota(points.offsets.begin(), points.offsets.end(), 0);
  std::shuffle(points.offsets.begin(), points.offsets.end(), random);
  return std::make_shared<spec::Restriction>(points);
}

/// Moves the operator to random points inside the cells.
inline void move_to_points(Problem& problem, const Box& box, int most, unsigned seed = 3) {
  const auto points = scattered_points(box.cell_count(), most, box.dim(), seed);
  problem.spec.points = {points, add_passive(problem, points->size)};
  for (double& x : problem.passive.back()) x = is_tensor(box.shape) ? x : (x + 1) / 2 / box.dim();
}

}  // namespace sinter::testing
