#include <petscsys.h>

#include <type_traits>

static_assert(std::is_same_v<PetscScalar, double>, "Sinter needs a PETSc with real numbers in double precision");
