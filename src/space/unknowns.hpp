#pragma once

#include <memory>
#include <vector>

#include "space/discretization.hpp"

namespace sinter::petsc {

/// What a MixedSpace is: the global vector of one or more fields, as kernels reach it. All members but the accessors
/// are collective.
class Unknowns {
 public:
  using Fields = std::vector<std::shared_ptr<Discretization>>;

  /// Where another DM's global vector has the fields; or, with no DM, where a part of that has some of them.
  struct Foreign {
    Handle<DM> dm;
    std::vector<Handle<IS>> indices;
  };

  /// A cell is an outer one if it is so for any field, or else if `shared` says so, which must then have all of those.
  explicit Unknowns(Fields all, std::shared_ptr<Domains> shared = nullptr, Foreign foreign = {});

  const Fields fields;
  const std::shared_ptr<Domains> domains;

  [[nodiscard]] int size() const { return static_cast<int>(fields.size()); }
  [[nodiscard]] Discretization& first() const { return *fields[0]; }
  [[nodiscard]] const std::shared_ptr<const VectorLayout>& layout() const { return layout_; }
  [[nodiscard]] MPI_Comm comm() const { return layout_->comm; }
  /// The finest of the fields' rules.
  [[nodiscard]] const std::shared_ptr<const Tables>& tables() const;
  /// The DM whose global vectors these are, or null.
  [[nodiscard]] DM adopted() const;

  /// The same fields in domains that have more outer cells.
  [[nodiscard]] std::shared_ptr<Unknowns> in_domains(std::shared_ptr<Domains> wider) const;
  /// The fields that have just these indices, in this order; none if there are no such fields.
  [[nodiscard]] std::vector<int> fields_at(IS wanted);
  /// Some of the fields, in the same domains and in the order that `indices` gives them.
  [[nodiscard]] std::shared_ptr<Unknowns> subset(const std::vector<int>& chosen);

  /// A field on a batch of `domains`: in the global vector's local entries or, if that is outer, in the halo. Not
  /// collective.
  [[nodiscard]] spec::Element active(int field, const Batch& batch, const Tables& at) const;

  [[nodiscard]] IS indices(int field);
  [[nodiscard]] Handle<IS> indices(const std::vector<int>& chosen);
  /// A field of `u`, which lasts until the next call for that field and `slot`. It is null if `u` is.
  Vec part(int field, Vec u, int slot = 0);
  /// A vector to build a field of `f` in, and the call that puts it there.
  Vec part_to_set(int field, Vec f);
  void set_part(int field, Vec part, Vec f);

  /// A field's local vectors, for work that ends with the call that does it.
  [[nodiscard]] const std::vector<std::shared_ptr<Vector>>& in() const { return in_; }
  [[nodiscard]] const std::vector<std::shared_ptr<Vector>>& out() const { return out_; }
  /// As Discretization::expand and reduce, for each field.
  void expand(Vec u, const std::vector<std::shared_ptr<Vector>>& locals);
  void expand_rates(Vec rate, const std::vector<std::shared_ptr<Vector>>& locals, double step);
  void reduce(Vec u, Vec f, bool is_rate = false);
  /// A local vector for each field, with no values yet.
  [[nodiscard]] std::vector<std::shared_ptr<Vector>> create_locals() const;
  void set_time(double time) const;

 private:
  /// What belongs to one field of several.
  struct Part {
    /// Where its entries start in this rank's part of a global vector, unless `places` has each.
    std::int64_t start = 0;
    std::vector<PetscInt> places;
    std::vector<std::int32_t> halo_offsets;
    Handle<IS> indices;
    Handle<VecScatter> scatter;
    std::array<Handle<Vec>, 3> work;

    [[nodiscard]] std::int64_t place(std::int64_t index) const {
      return places.empty() ? start + index : places[index];
    }
  };

  void lay_out();
  void add_halo(int field, Halo& whole, std::vector<NodeRotation::Node>& rotated);
  Vec work(int field, int slot);

  Foreign foreign_;
  /// Whether the layout is the first field's own.
  bool plain_;
  std::shared_ptr<const VectorLayout> layout_;
  std::vector<Part> parts_;
  std::vector<std::shared_ptr<Vector>> in_, out_;
};

/// Domains in which a cell is outer if it is so for any of some fields. Collective.
std::shared_ptr<Domains> common_domains(const Unknowns::Fields& fields);

}  // namespace sinter::petsc
