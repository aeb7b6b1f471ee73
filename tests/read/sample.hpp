// Random meshes whose measures are known, the same in each format, and ways to look at what was read.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <sinter/error.hpp>

#include "mesh/read/point.hpp"
#include "mesh/read/read.hpp"

namespace test {

using sinter::Shape;
using sinter::read::Description;
using sinter::read::Point;
using Random = std::mt19937;

/// A box of unit cubes in 2D or 3D, cut into cells of all shapes and then bent in a way that keeps volumes.
struct Sample {
  /// Corners are in the files' order, as indices into `places`.
  struct Cell {
    Shape shape;
    std::vector<int> corners;
    std::int64_t number = 0;
    /// Whether it is in the group "some". All are in "all".
    bool in_some = false;
  };

  explicit Sample(Random& random);

  /// The node in the middle of these corners of a cell, which are digits. It is added if it is new.
  int node_at(const Cell& cell, std::string_view corners);
  /// The nodes for a list of such words.
  std::vector<int> nodes_at(const Cell& cell, std::string_view words);
  /// Whether those corners are all in the plane x = 0, which is the group "left".
  [[nodiscard]] bool is_left(const Cell& cell, std::string_view corners) const;
  [[nodiscard]] std::int64_t number_of(int node) const { return first_number + number_step * node; }
  [[nodiscard]] Point bent(int node) const;
  /// Gmsh and Exodus II files have this at each node, and for each cell its sum over the corners.
  static double datum(const Point& x) { return x[0] - 2 * x[1] + 3 * x[2]; }
  [[nodiscard]] double datum(const Cell& cell) const {
    double sum = 0;
    for (const int corner : cell.corners) sum += datum(bent(corner));
    return sum;
  }

  int dim;
  std::array<int, 3> cubes{1, 1, 1};
  /// 1 for linear cells, 2 for serendipity ones, and 3 for complete quadratic ones.
  int richness;
  /// y grows by this times x^2.
  double bend;
  std::int64_t first_number, number_step;
  /// Before bending. The first is in no cell.
  std::vector<Point> places{{7, 7, 0}};
  std::vector<Cell> cells;
  double volume_of_some = 0;
};

/// Each writes the sample in a random one of the ways that its format allows, and returns the file's name.
std::filesystem::path write_gmsh(Sample& sample, Random& random);
std::filesystem::path write_abaqus(Sample& sample, Random& random);
std::filesystem::path write_exodus(Sample& sample, Random& random);

/// A name in a folder that is removed at the end.
std::filesystem::path scratch(const std::string& name);
std::filesystem::path write(const std::string& name, std::string_view contents);
std::vector<std::string> split(std::string_view text, char separator = ' ');

/// A file in Gmsh's format 2.2. Items are parted by semicolons; a node is "x y z", and an element "type group node...".
std::string gmsh_text(std::string_view nodes, std::string_view elements);

Point point_of(const Description& mesh, sinter::read::Index node);
/// By quadrature of the signed Jacobian determinant.
std::vector<double> cell_volumes(const Description& mesh);
double volume_of(const Description& mesh);
/// The group of that dimension with this name or number. Throws if there is none.
const sinter::read::Group& group_of(const Description& mesh, const std::string& name, int dim);
/// The corners of each member.
std::vector<std::vector<Point>> members_of(const Description& mesh, const sinter::read::Group& group);

/// The message of the Error that reading throws.
std::string error_of(const std::filesystem::path& path, const sinter::read::Options& options = {});

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, std::string(text))

}  // namespace test
