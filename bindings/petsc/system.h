// What the PETSc solver and preconditioner share: the options, and a view of the matrix.
#ifndef KRYLITH_PETSC_SYSTEM_H
#define KRYLITH_PETSC_SYSTEM_H

#include <krylith.h>
#include <petscksp.h>

/// Turns a failure of Krylith into one of PETSc.
#define KRYLITH_CALL(call) \
  PetscCheck((call) == KRYLITH_OK, PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", krylith_last_error())

typedef struct {
  krylith_options options;
  PetscBool on_accelerator;
  krylith_matrix matrix;
  Mat viewed;  ///< The SeqAIJ matrix that holds the arrays: the program's own, or a conversion of it
  PetscObjectId id;
  PetscObjectState values, pattern;
} KrylithSystem;

/// Fails if the owner is on more than one process.
PetscErrorCode KrylithSystemCreate(PetscObject owner, KrylithSystem* system);
PetscErrorCode KrylithSystemSetFromOptions(KrylithSystem* system, PetscOptionItems* PetscOptionsObject);
/// Views this matrix, unless it does so already and the matrix is unchanged.
PetscErrorCode KrylithSystemFollow(KrylithSystem* system, Mat a, PetscBool* changed);
PetscErrorCode KrylithSystemReset(KrylithSystem* system);
PetscErrorCode KrylithSystemDestroy(KrylithSystem* system);

krylith_array KrylithScalars(const PetscScalar* values, PetscInt size);

PetscErrorCode PCCreate_Krylith(PC pc);
PetscErrorCode KSPCreate_Krylith(KSP ksp);

#endif
