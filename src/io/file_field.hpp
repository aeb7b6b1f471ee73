#pragma once

#include <map>

#include "mesh/locator.hpp"
#include "mesh/mesh.hpp"
#include "mesh/read/draft.hpp"
#include "mesh/sampler.hpp"

namespace sinter::petsc {

/// One component of a file's array, as a function on the file's own cells. Nothing here is collective.
class FileField {
 public:
  /// It has those cells of the mesh's dimension where the array has values. The arguments must outlive it.
  FileField(const read::Draft& draft, const read::DataArray& array, int component, const Mesh& mesh);

  /// The degree that keeps the function whole on the same cells.
  [[nodiscard]] int degree() const { return degree_; }
  /// Sets the values at the nodes of that degree in a cell of the mesh. Throws an Error if the file has none there.
  void evaluate(Index cell, std::span<double> values);

 private:
  /// What the file's cells of one type share.
  struct Kind {
    /// From the given nodes to the Lagrange nodes.
    std::vector<double> conversion;
    Basis basis;
  };

  const Kind& kind_of(const read::Element& element);
  /// The coordinates and the values of one of the file's cells at its Lagrange nodes.
  [[nodiscard]] std::vector<double> coordinates_of(read::Index element);
  [[nodiscard]] std::vector<double> values_of(read::Index element);
  /// If the file has the same cell, sets the values and returns true.
  bool copy_same_cell(Index cell, const BoundingBox& box, std::span<double> values);
  [[nodiscard]] double value_near(const Triple& point, const Triple& centre, double size);

  const read::Draft& draft_;
  const read::DataArray& array_;
  int component_, degree_ = 0;
  const Mesh& mesh_;
  /// Along a Hilbert curve, as the leaves of the tree are.
  std::vector<read::Index> elements_;
  std::vector<BoundingBox> tree_;
  std::map<std::tuple<Shape, int, bool>, Kind> kinds_;
  /// By the shape, the degree, and the file's corner for each of the mesh's.
  std::map<std::tuple<Shape, int, std::vector<int>>, Sampler> samplers_;
  std::optional<NodePlaces> places_;
  std::vector<double> x_;
  /// The file's cell that had the last point.
  read::Index last_ = -1;
};

}  // namespace sinter::petsc
