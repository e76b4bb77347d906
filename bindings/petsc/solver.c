// -ksp_type krylith: the whole automatic solve, to PETSc's tolerances.
#include <petsc/private/kspimpl.h>

#include "system.h"

typedef struct {
  PetscReal relative, absolute;
  PetscInt iterations;
  PetscBool is_watched;
} Limits;

typedef struct {
  KrylithSystem system;
  krylith_solver solver;
  Limits limits;  ///< Those that the solver was made with
  PetscReal b_norm;
  PetscErrorCode monitor_error;
} Data;

static int Monitor(int iteration, double relative_residual, void* context) {
  KSP ksp = context;
  Data* data = ksp->data;
  ksp->its = iteration, ksp->rnorm = relative_residual * data->b_norm;
  data->monitor_error = KSPLogResidualHistory(ksp, ksp->rnorm);
  if (!data->monitor_error) data->monitor_error = KSPMonitor(ksp, iteration, ksp->rnorm);
  return data->monitor_error != 0;
}

static PetscErrorCode SetNumber(krylith_options options, const char* name, double value) {
  char text[32];
  PetscFunctionBegin;
  snprintf(text, sizeof text, "%.17g", value);
  KRYLITH_CALL(krylith_options_set(options, name, text));
  PetscFunctionReturn(0);
}

static void DropSolver(Data* data) {
  krylith_destroy(data->solver);
  data->solver = NULL;
}

/// Brings the solver up to date with the matrix and the tolerances.
static PetscErrorCode Prepare(KSP ksp, Mat a) {
  Data* data = ksp->data;
  const krylith_options options = data->system.options;
  const Limits old = data->limits,
               now = {ksp->rtol, ksp->abstol, ksp->max_it, ksp->numbermonitors > 0 || ksp->res_hist};
  PetscBool changed;
  PetscFunctionBegin;
  if (now.relative != old.relative || now.absolute != old.absolute || now.iterations != old.iterations ||
      now.is_watched != old.is_watched)
    DropSolver(data);
  PetscCall(KrylithSystemFollow(&data->system, a, &changed));
  if (data->solver) {
    if (changed) KRYLITH_CALL(krylith_solver_update(data->solver, data->system.matrix));
    PetscFunctionReturn(0);
  }
  PetscCall(SetNumber(options, "iteration.relative_tolerance", now.relative));
  PetscCall(SetNumber(options, "iteration.absolute_tolerance", now.absolute));
  PetscCall(SetNumber(options, "iteration.max_iterations", PetscMin(now.iterations, INT32_MAX)));
  KRYLITH_CALL(krylith_options_set_monitor(options, now.is_watched ? Monitor : NULL, ksp, 1));
  KRYLITH_CALL(krylith_solver_create(data->system.matrix, options, &data->solver));
  data->limits = now;
  PetscFunctionReturn(0);
}

static KSPConvergedReason ReasonFor(KSP ksp, const krylith_result* result) {
  switch (result->outcome) {
    case KRYLITH_CONVERGED:
      return result->relative_residual <= ksp->rtol ? KSP_CONVERGED_RTOL : KSP_CONVERGED_ATOL;
    case KRYLITH_LEAST_SQUARES: return KSP_CONVERGED_RTOL_NORMAL;
    case KRYLITH_ITERATION_LIMIT: return KSP_DIVERGED_ITS;
    case KRYLITH_NOT_FINITE: return KSP_DIVERGED_NANORINF;
    default: return KSP_DIVERGED_BREAKDOWN;
  }
}

static PetscErrorCode Solve(KSP ksp) {
  Data* data = ksp->data;
  Mat a;
  MatNullSpace null_space;
  PetscInt rows, cols;
  const PetscScalar* b;
  PetscScalar* x;
  krylith_result result;
  PetscFunctionBegin;
  PetscCheck(!ksp->transpose_solve, PETSC_COMM_SELF, PETSC_ERR_SUP, "Krylith has no transposed solve");
  PetscCall(VecNorm(ksp->vec_rhs, NORM_2, &data->b_norm));
  KSPCheckNorm(ksp, data->b_norm);
  PetscCall(KSPGetOperators(ksp, &a, NULL));
  PetscCall(MatGetSize(a, &rows, &cols));
  PetscCall(Prepare(ksp, a));

  data->monitor_error = 0;
  PetscCall(VecGetArrayRead(ksp->vec_rhs, &b));
  PetscCall(VecGetArray(ksp->vec_sol, &x));
  const krylith_status status =
      krylith_solver_solve(data->solver, KrylithScalars(b, rows), KrylithScalars(x, cols), &result);
  PetscCall(VecRestoreArray(ksp->vec_sol, &x));
  PetscCall(VecRestoreArrayRead(ksp->vec_rhs, &b));
  PetscCall(data->monitor_error);
  if (status != KRYLITH_NOT_CONVERGED) KRYLITH_CALL(status);

  ksp->its = result.iterations, ksp->rnorm = result.relative_residual * data->b_norm;
  ksp->reason = ReasonFor(ksp, &result);
  PetscCall(MatGetNullSpace(a, &null_space));
  if (null_space) PetscCall(MatNullSpaceRemove(null_space, ksp->vec_sol));
  PetscFunctionReturn(0);
}

/// Krylith brings its own preconditioner, so PETSc's would be set up in vain.
static PetscErrorCode SetUp(KSP ksp) { return PCSetType(ksp->pc, PCNONE); }

static PetscErrorCode SetFromOptions(KSP ksp, PetscOptionItems* items) {
  DropSolver(ksp->data);
  return KrylithSystemSetFromOptions(&((Data*)ksp->data)->system, items);
}

static PetscErrorCode View(KSP ksp, PetscViewer viewer) {
  const Data* data = ksp->data;
  const char* explanation;
  PetscBool is_text;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
  if (!is_text || !data->solver) PetscFunctionReturn(0);
  KRYLITH_CALL(krylith_solver_explanation(data->solver, &explanation));
  PetscCall(PetscViewerASCIIPrintf(viewer, "%s", explanation));
  PetscFunctionReturn(0);
}

static PetscErrorCode Reset(KSP ksp) {
  DropSolver(ksp->data);
  return KrylithSystemReset(&((Data*)ksp->data)->system);
}

static PetscErrorCode Destroy(KSP ksp) {
  PetscFunctionBegin;
  DropSolver(ksp->data);
  PetscCall(KrylithSystemDestroy(&((Data*)ksp->data)->system));
  PetscCall(KSPDestroyDefault(ksp));
  PetscFunctionReturn(0);
}

PetscErrorCode KSPCreate_Krylith(KSP ksp) {
  Data* data;
  PetscFunctionBegin;
  PetscCall(PetscNew(&data));
  ksp->data = data;
  ksp->ops->setup = SetUp;
  ksp->ops->solve = Solve;
  ksp->ops->setfromoptions = SetFromOptions;
  ksp->ops->view = View;
  ksp->ops->reset = Reset;
  ksp->ops->destroy = Destroy;
  ksp->ops->buildsolution = KSPBuildSolutionDefault;
  ksp->ops->buildresidual = KSPBuildResidualDefault;
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 2));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
  PetscCall(KrylithSystemCreate((PetscObject)ksp, &data->system));
  PetscFunctionReturn(0);
}
