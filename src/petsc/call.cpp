#include "petsc/call.hpp"

#include <exception>
#include <new>
#include <numeric>
#include <type_traits>

static_assert(std::is_same_v<PetscScalar, double>, "Sinter needs a PETSc with real numbers in double precision");

namespace sinter {
namespace {

/// The whole message of the last callback that failed: PETSc keeps too little of one for a compiler's errors.
thread_local std::string callback_message;

}  // namespace

void call(PetscErrorCode code) {
  if (code == PETSC_SUCCESS) return;
  const char* kind = nullptr;
  const char* detail = nullptr;
  (void)PetscErrorMessage(code, &kind, &detail);
  const std::string message = detail != nullptr ? detail : "";
  if (code == PETSC_ERR_USER && callback_message.starts_with(message)) throw Error(callback_message);
  check(code != PETSC_ERR_MEM, "out of memory in PETSc. {}", message);
  fail("PETSc: {}", message.find_first_not_of(' ') != std::string::npos || kind == nullptr ? message : kind);
}

namespace petsc {

std::string message_of_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception of an unknown type";
  }
}

PetscErrorCode raise_as_petsc_error() noexcept {
  callback_message = message_of_exception();
  return PetscError(PETSC_COMM_SELF, __LINE__, "Sinter", __FILE__, PETSC_ERR_USER, PETSC_ERROR_INITIAL, "%s",
                    callback_message.c_str());
}

void agree(MPI_Comm comm, const std::function<void()>& work) {
  const int size = size_of(comm);
  std::string message;
  int first = size;
  try {
    work();
  } catch (...) {
    message = message_of_exception();
    first = rank_in(comm);
  }
  first = static_cast<int>(all_reduce(comm, first, MPI_MIN));
  if (first < size) throw Error(all_gather(comm, first == rank_in(comm) ? message : ""));
}

void one_a_node_first(MPI_Comm comm, const std::function<void()>& work) {
  const bool leads = rank_on_node(comm) == 0;
  for (const bool turn : {true, false}) {
    agree(comm, [&] {
      if (leads == turn) work();
    });
  }
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int rank_on_node(MPI_Comm comm) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int rank = rank_in(node);
  MPI_Comm_free(&node);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

std::int64_t all_reduce(MPI_Comm comm, std::int64_t value, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, op, comm);
  return value;
}

std::int64_t sum_before(MPI_Comm comm, std::int64_t value) {
  std::int64_t sum = 0;
  MPI_Scan(&value, &sum, 1, MPI_INT64_T, MPI_SUM, comm);
  return sum - value;
}

std::string all_gather(MPI_Comm comm, const std::string& text) {
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(size_of(comm));
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm);
  std::vector<int> starts(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  std::string all(starts.back(), ' ');
  MPI_Allgatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, comm);
  return all;
}

void keep_alive(PetscObject owner, const char* name, std::shared_ptr<void> kept) {
  // PETSc passes the address of the pointer.
  const auto destroy = [](PetscCtxRt address) {
    const std::unique_ptr<std::shared_ptr<void>> last(*static_cast<std::shared_ptr<void>**>(address));
    return PETSC_SUCCESS;
  };
  call(PetscObjectContainerCompose(owner, name, std::make_unique<std::shared_ptr<void>>(std::move(kept)).release(),
                                   destroy));
}

void* kept_by(PetscObject owner, const char* name) {
  std::shared_ptr<void>* kept = nullptr;
  call(PetscObjectContainerQuery(owner, name, static_cast<void*>(&kept)));
  return kept != nullptr ? kept->get() : nullptr;
}

double norm_of(Vec vector, NormType type) {
  double norm = 0;
  call(VecNorm(vector, type, &norm));
  return norm;
}

bool is_known_to_be_symmetric(Mat matrix) {
  PetscBool known = PETSC_FALSE, symmetric = PETSC_FALSE;
  call(MatIsSymmetricKnown(matrix, &known, &symmetric));
  return known && symmetric;
}

std::vector<PetscInt> indices_of(IS set) {
  if (set == nullptr) return {};
  PetscInt count = 0;
  const PetscInt* first = nullptr;
  call(ISGetLocalSize(set, &count));
  call(ISGetIndices(set, &first));
  std::vector<PetscInt> indices(first, first + count);
  call(ISRestoreIndices(set, &first));
  return indices;
}

Handle<PetscSF> star_forest(MPI_Comm comm, std::int64_t root_count, std::span<const PetscInt> leaves,
                            std::span<const PetscSFNode> roots) {
  Handle<PetscSF> forest;
  call(PetscSFCreate(comm, forest.out()));
  // NOLINTBEGIN(cppcoreguidelines-pro-type-const-cast): PETSc only copies them
  call(PetscSFSetGraph(forest, static_cast<PetscInt>(root_count), static_cast<PetscInt>(roots.size()),
                       leaves.empty() ? nullptr : const_cast<PetscInt*>(leaves.data()), PETSC_COPY_VALUES,
                       const_cast<PetscSFNode*>(roots.data()), PETSC_COPY_VALUES));
  // NOLINTEND(cppcoreguidelines-pro-type-const-cast)
  call(PetscSFSetFromOptions(forest));
  call(PetscSFSetUp(forest));
  return forest;
}

void combine_over(PetscSF forest, void* entries, MPI_Datatype type, int width, MPI_Op op) {
  MPI_Datatype unit = type;
  if (width > 1) {
    MPI_Type_contiguous(width, type, &unit);
    MPI_Type_commit(&unit);
  }
  if (op != MPI_REPLACE) {
    call(PetscSFReduceBegin(forest, unit, entries, entries, op));
    call(PetscSFReduceEnd(forest, unit, entries, entries, op));
  }
  call(PetscSFBcastBegin(forest, unit, entries, entries, MPI_REPLACE));
  call(PetscSFBcastEnd(forest, unit, entries, entries, MPI_REPLACE));
  if (width > 1) MPI_Type_free(&unit);
}

}  // namespace petsc
}  // namespace sinter
