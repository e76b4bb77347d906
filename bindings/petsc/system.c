#include "system.h"

#include <petsc/private/petscimpl.h>
#include <string.h>

/// PETSc calls this for -dll_append libkrylith_petsc.so.
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_krylith_petsc(void) {
  PetscFunctionBegin;
  PetscCall(PCRegister("krylith", PCCreate_Krylith));
  PetscCall(KSPRegister("krylith", KSPCreate_Krylith));
  PetscFunctionReturn(0);
}

krylith_array KrylithScalars(const PetscScalar* values, PetscInt size) {
  const int real = sizeof(PetscReal) == sizeof(float) ? KRYLITH_FLOAT : KRYLITH_DOUBLE;
  const int complex_type = real == KRYLITH_FLOAT ? KRYLITH_COMPLEX_FLOAT : KRYLITH_COMPLEX_DOUBLE;
  _Static_assert(sizeof(PetscReal) == sizeof(float) || sizeof(PetscReal) == sizeof(double),
                 "Krylith has single and double precision only");
  return krylith_array_of(values, size, PetscDefined(USE_COMPLEX) ? complex_type : real);
}

static krylith_array Indices(const PetscInt* indices, PetscInt size) {
  return krylith_array_of(indices, size, PetscDefined(USE_64BIT_INDICES) ? KRYLITH_INT64 : KRYLITH_INT32);
}

PetscErrorCode KrylithSystemCreate(PetscObject owner, KrylithSystem* system) {
  PetscMPIInt processes;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm(owner), &processes));
  PetscCheck(
      processes == 1, PetscObjectComm(owner), PETSC_ERR_SUP,
      "Krylith runs on one process, but this solver is on %d. Use -pc_type bjacobi -sub_pc_type krylith",
      processes);
  KRYLITH_CALL(krylith_options_create(NULL, &system->options));
  PetscFunctionReturn(0);
}

PetscErrorCode KrylithSystemSetFromOptions(KrylithSystem* system, PetscOptionItems* PetscOptionsObject) {
  char text[PETSC_MAX_PATH_LEN];
  PetscBool given;
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "Krylith options");
  PetscCall(
      PetscOptionsString("-krylith_backend", "host, gpu or auto", NULL, "host", text, sizeof text, &given));
  if (given) {
    KRYLITH_CALL(krylith_set_backend(text, 0, NULL));
    system->on_accelerator = PETSC_TRUE;
  }
  PetscCall(
      PetscOptionsString("-krylith_config", "A JSON configuration", NULL, "", text, sizeof text, &given));
  if (given) {
    krylith_options read;
    KRYLITH_CALL(krylith_options_read(text, &read));
    krylith_destroy(system->options);
    system->options = read;
  }
  PetscCall(PetscOptionsString("-krylith_set", "name=value,name=value", NULL, "", text, sizeof text, &given));
  for (char *rest, *name = given ? strtok_r(text, ",", &rest) : NULL; name;
       name = strtok_r(NULL, ",", &rest)) {
    char* equals = strchr(name, '=');
    PetscCheck(equals, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "-krylith_set needs name=value, not '%s'", name);
    *equals = 0;
    KRYLITH_CALL(krylith_options_set(system->options, name, equals + 1));
  }
  PetscOptionsHeadEnd();
  PetscFunctionReturn(0);
}

static PetscErrorCode SetNearNullSpace(krylith_matrix matrix, Mat a, PetscInt rows) {
  MatNullSpace space;
  PetscBool has_constant;
  PetscInt count;
  const Vec* vectors;
  PetscScalar* block;
  PetscFunctionBegin;
  PetscCall(MatGetNearNullSpace(a, &space));
  if (!space) PetscFunctionReturn(0);
  PetscCall(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  if (count == 0) PetscFunctionReturn(0);  // Multigrid assumes the constant.
  const PetscInt columns = count + (has_constant ? 1 : 0);
  PetscCall(PetscMalloc1((size_t)rows * columns, &block));
  for (PetscInt j = 0; j < count; ++j) {
    const PetscScalar* values;
    PetscCall(VecGetArrayRead(vectors[j], &values));
    PetscCall(PetscArraycpy(block + (size_t)j * rows, values, rows));
    PetscCall(VecRestoreArrayRead(vectors[j], &values));
  }
  for (PetscInt i = 0; has_constant && i < rows; ++i) block[(size_t)count * rows + i] = 1;
  KRYLITH_CALL(
      krylith_matrix_set_near_null_space(matrix, krylith_columns(KrylithScalars(block, rows), columns)));
  PetscCall(PetscFree(block));
  PetscFunctionReturn(0);
}

/// A reference to the matrix itself if it is SeqAIJ, else a conversion.
static PetscErrorCode AsSeqAij(Mat a, Mat* aij) {
  PetscBool is_aij, has_rows;
  MatType type;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)a, MATMPIAIJ, &is_aij));
  if (is_aij) PetscCall(MatGetDiagonalBlock(a, &a));
  PetscCall(PetscObjectTypeCompare((PetscObject)a, MATSEQAIJ, &is_aij));
  if (is_aij) {
    PetscCall(PetscObjectReference((PetscObject)(*aij = a)));
    PetscFunctionReturn(0);
  }
  PetscCall(MatGetType(a, &type));
  PetscCall(MatHasOperation(a, MATOP_GET_ROW, &has_rows));
  PetscCheck(has_rows, PETSC_COMM_SELF, PETSC_ERR_SUP, "Krylith needs the entries of a matrix of type %s",
             type);
  PetscCall(MatConvert(a, MATSEQAIJ, MAT_INITIAL_MATRIX, aij));
  PetscFunctionReturn(0);
}

PetscErrorCode KrylithSystemFollow(KrylithSystem* system, Mat a, PetscBool* changed) {
  PetscObjectId id;
  PetscObjectState state;
  PetscInt rows, cols;
  const PetscInt *offsets, *columns;
  const PetscScalar* values;
  PetscBool done;
  PetscFunctionBegin;
  PetscCall(PetscObjectGetId((PetscObject)a, &id));
  PetscCall(PetscObjectStateGet((PetscObject)a, &state));
  *changed = id != system->id || state != system->values;
  if (!*changed) PetscFunctionReturn(0);

  PetscCall(KrylithSystemReset(system));
  PetscCall(AsSeqAij(a, &system->viewed));
  PetscCall(MatGetNonzeroState(system->viewed, &system->pattern));
  PetscCall(MatGetSize(a, &rows, &cols));
  // These are the matrix's own arrays, which stay where they are for as long as its pattern does.
  PetscCall(MatGetRowIJ(system->viewed, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "the matrix does not give its rows");
  PetscCall(MatSeqAIJGetArrayRead(system->viewed, &values));
  KRYLITH_CALL(krylith_matrix_from_csr(rows, cols, Indices(offsets, rows + 1),
                                       Indices(columns, offsets[rows]), KrylithScalars(values, offsets[rows]),
                                       0, &system->matrix));
  PetscCall(SetNearNullSpace(system->matrix, a, rows));
  PetscCall(MatSeqAIJRestoreArrayRead(system->viewed, &values));
  PetscCall(MatRestoreRowIJ(system->viewed, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  if (system->on_accelerator) KRYLITH_CALL(krylith_matrix_move_to_accelerator(system->matrix));
  system->id = id, system->values = state;
  PetscFunctionReturn(0);
}

PetscErrorCode KrylithSystemReset(KrylithSystem* system) {
  PetscFunctionBegin;
  krylith_destroy(system->matrix);
  system->matrix = NULL, system->id = 0;
  PetscCall(MatDestroy(&system->viewed));
  PetscFunctionReturn(0);
}

PetscErrorCode KrylithSystemDestroy(KrylithSystem* system) {
  PetscFunctionBegin;
  krylith_destroy(system->options);
  PetscCall(KrylithSystemReset(system));
  PetscFunctionReturn(0);
}
