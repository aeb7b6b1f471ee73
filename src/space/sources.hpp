// What the coefficients of <sinter/data.hpp> read.
#pragma once

#include <sinter/data.hpp>

#include "particles/cloud.hpp"
#include "space/discretization.hpp"

namespace sinter::petsc {

/// Some numbers, as a rule in a PETSc vector, and a copy of them in the form that kernels read.
class Source : public detail::DataSource {
 public:
  const std::shared_ptr<Discretization> space;
  const std::shared_ptr<Vector> local;

  [[nodiscard]] Vec values() const { return values_; }
  /// Brings `local` up to date. Collective.
  virtual void refresh();
  /// Sets the numbers from a vector that is laid out as `local` is. Collective.
  virtual void assign(Vector& from);
  /// How often that has found new values.
  [[nodiscard]] std::uint64_t refreshes() const { return refreshes_; }
  /// Throws on all ranks unless it is on such a mesh.
  void check_mesh(const Mesh& mesh) const;

  /// In `local`.
  [[nodiscard]] virtual spec::Element on(const Batch& batch, const Tables& at) const = 0;
  /// Null unless it has values at those points only.
  [[nodiscard]] virtual std::shared_ptr<const Tables> tables() const { return nullptr; }
  /// Otherwise, its degree, and a cell's values as [node][component].
  [[nodiscard]] virtual int degree() const = 0;
  [[nodiscard]] virtual std::vector<double> of_cell(Index cell) = 0;

 protected:
  Source(std::shared_ptr<Discretization> on, int count, std::int64_t local_size, Handle<Vec> vector);
  Source(std::shared_ptr<Discretization> on, int count, std::shared_ptr<Vector> lent);
  virtual void copy_values() {}

  std::uint64_t refreshes_ = 0;

 private:
  Handle<Vec> values_;
  std::optional<std::pair<PetscObjectState, std::uint64_t>> copied_;
};

Source& source_of(const std::shared_ptr<detail::DataSource>& source);

/// A field of a space.
class FieldSource : public Source {
 public:
  FieldSource(const std::shared_ptr<Discretization>& on, Vec u);

  [[nodiscard]] spec::Element on(const Batch& batch, const Tables& at) const override { return space->on(batch, at); }
  [[nodiscard]] int degree() const override { return space->options.degree; }
  [[nodiscard]] std::vector<double> of_cell(Index cell) override;

 private:
  void copy_values() override { space->expand(values(), *local); }
};

/// What a PointData is.
class PointStore : public Source, public std::enable_shared_from_this<PointStore> {
 public:
  /// Where each cell or face has its numbers.
  struct Places {
    /// With no tables, each has one point. Collective.
    Places(const Discretization& space, Region where, bool whole, std::shared_ptr<const Tables> at, int components);

    Region region;
    bool whole_gradient;
    std::shared_ptr<const Tables> tables;
    /// The sides in the order of the mesh, and for each its first entry and the one after its last.
    std::vector<Side> sides;
    std::vector<std::array<std::int32_t, 2>> ranges;
    /// That any side of any rank has.
    int most_numbers = 0;
    VectorLayout layout;
  };

  /// Collective.
  PointStore(const std::shared_ptr<Discretization>& on, int count, Places where);

  const Places places;

  [[nodiscard]] spec::Element on(const Batch& batch, const Tables& at) const override;
  [[nodiscard]] std::shared_ptr<const Tables> tables() const override { return places.tables; }
  [[nodiscard]] int degree() const override { return 0; }
  [[nodiscard]] std::vector<double> of_cell(Index cell) override;
  /// Of a side, or else of its cell. Throws an Error if there are none.
  [[nodiscard]] std::int32_t first_entry(Side side) const;

 private:
  void copy_values() override;
};

/// A field of particles.
class ParticleSource : public Source {
 public:
  ParticleSource(std::shared_ptr<Discretization> on, std::shared_ptr<particles::Cloud> particles,
                 particles::Cloud::Column& column);

  const std::shared_ptr<particles::Cloud> cloud;

  void refresh() override;
  void assign(Vector& from) override;
  [[nodiscard]] spec::Element on(const Batch& batch, const Tables& at) const override;
  [[nodiscard]] int degree() const override { return 0; }
  [[nodiscard]] std::vector<double> of_cell(Index cell) override;

 private:
  particles::Cloud::Column& column_;
};

}  // namespace sinter::petsc
