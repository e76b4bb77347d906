// An ordinary PETSc program, which knows nothing of Krylith: its command line chooses the solver.
// It solves Poisson's equation on two grids. The error must fall as the square of the spacing.
#include <petscdmda.h>
#include <petscksp.h>

/// For u = sin(pi x) y (1 - y), at the inner points of the unit square.
static PetscErrorCode Assemble(DM grid, PetscReal conductivity, Mat a, Vec f, Vec exact) {
  DMDALocalInfo part;
  PetscScalar **source, **u;
  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(grid, &part));
  const PetscReal h = 1.0 / (part.mx + 1);
  const PetscScalar c = conductivity, weights[] = {4 * c, -c, -c, -c, -c};
  PetscCall(DMDAVecGetArray(grid, f, &source));
  PetscCall(DMDAVecGetArray(grid, exact, &u));
  for (PetscInt j = part.ys; j < part.ys + part.ym; ++j) {
    for (PetscInt i = part.xs; i < part.xs + part.xm; ++i) {
      const MatStencil points[] = {{.i = i, .j = j},
                                   {.i = i - 1, .j = j},
                                   {.i = i + 1, .j = j},
                                   {.i = i, .j = j - 1},
                                   {.i = i, .j = j + 1}};
      for (int k = 0; k < 5; ++k) {
        if (PetscMin(points[k].i, points[k].j) >= 0 && PetscMax(points[k].i, points[k].j) < part.mx)
          PetscCall(MatSetValuesStencil(a, 1, points, 1, points + k, weights + k, INSERT_VALUES));
      }
      const PetscReal wave = PetscSinReal(PETSC_PI * (i + 1) * h), y = (j + 1) * h;
      u[j][i] = wave * y * (1 - y);
      source[j][i] = c * h * h * (PETSC_PI * PETSC_PI * u[j][i] + 2 * wave);
    }
  }
  PetscCall(DMDAVecRestoreArray(grid, exact, &u));
  PetscCall(DMDAVecRestoreArray(grid, f, &source));
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

/// The larger error of two solves, the second with new values in the same matrix.
static PetscErrorCode LargestError(PetscInt edge, PetscReal* largest) {
  DM grid;
  Mat a;
  Vec f, u, exact;
  KSP ksp;
  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, edge, edge,
                         PETSC_DECIDE, PETSC_DECIDE, 1, 1, NULL, NULL, &grid));
  PetscCall(DMSetFromOptions(grid));
  PetscCall(DMSetUp(grid));
  PetscCall(DMCreateMatrix(grid, &a));
  PetscCall(DMCreateGlobalVector(grid, &f));
  PetscCall(VecDuplicate(f, &u));
  PetscCall(VecDuplicate(f, &exact));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));

  *largest = 0;
  for (int conductivity = 1; conductivity <= 2; ++conductivity) {
    PetscReal error;
    PetscCall(Assemble(grid, conductivity, a, f, exact));
    PetscCall(KSPSolve(ksp, f, u));
    PetscCall(VecAXPY(u, -1, exact));
    PetscCall(VecNorm(u, NORM_INFINITY, &error));
    *largest = PetscMax(*largest, error);
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&exact));
  PetscCall(VecDestroy(&u));
  PetscCall(VecDestroy(&f));
  PetscCall(MatDestroy(&a));
  PetscCall(DMDestroy(&grid));
  PetscFunctionReturn(0);
}

int main(int argc, char** argv) {
  PetscReal coarse, fine;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(LargestError(127, &coarse));
  PetscCall(LargestError(255, &fine));
  const double order = PetscLog2Real(coarse / fine);
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "order of convergence %.2f\n", order));
  PetscCall(PetscFinalize());
  return PetscAbsReal(order - 2) < 0.1 ? 0 : 1;
}
