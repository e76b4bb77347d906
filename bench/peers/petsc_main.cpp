// krylith-bench-petsc MATRIX RHS FEW MANY [PETSc options]
// Prints the seconds that one iteration takes, then the relative residual and the count after MANY of them.
// If MANY is 0, the same for a whole solve with its set-up.
#include <petscksp.h>

#include <string>

#include "bench/timing.hpp"

namespace {

using namespace krylith::bench;

void check(PetscErrorCode code) { PetscCallAbort(PETSC_COMM_WORLD, code); }

template <class Object>
void load(const char* path, Object object, PetscErrorCode (*read)(Object, PetscViewer)) {
  PetscViewer file;
  check(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &file));
  check(read(object, file));
  check(PetscViewerDestroy(&file));
}

void barrier() { MPI_Barrier(PETSC_COMM_WORLD); }

KSP make_solver(Mat a) {
  KSP ksp;
  check(KSPCreate(PETSC_COMM_WORLD, &ksp));
  check(KSPSetOperators(ksp, a, a));
  check(KSPSetFromOptions(ksp));
  return ksp;
}

double time_iteration(Mat a, Vec b, Vec x, Span span) {
  KSP ksp = make_solver(a);
  const auto solve = [&](int iterations) {
    const Work work = [&] {
      check(KSPSetTolerances(ksp, 0, 0, PETSC_MAX_REAL, iterations));
      check(KSPSolve(ksp, b, x));
    };
    double time = seconds(work, barrier);
    MPI_Bcast(&time, 1, MPI_DOUBLE, 0, PETSC_COMM_WORLD);  // All must leave the loop below together.
    return time;
  };
  solve(span.few);
  std::vector<double> samples;
  for (double spent = 0; spent < 0.05;) {
    const double few = solve(span.few), many = solve(span.many);
    samples.push_back((many - few) / (span.many - span.few));
    spent += few + many;
  }
  check(KSPDestroy(&ksp));
  return median(samples);
}

double time_solve(Mat a, Vec b, Vec x, PetscInt& iterations) {
  Mat fresh;
  KSP ksp;
  check(MatDuplicate(a, MAT_COPY_VALUES, &fresh));
  const double time = seconds([&] { check(KSPSolve(ksp = make_solver(fresh), b, x)); }, barrier);
  check(KSPGetIterationNumber(ksp, &iterations));
  check(KSPDestroy(&ksp));
  check(MatDestroy(&fresh));
  return time;
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCheck(argc >= 5, PETSC_COMM_WORLD, PETSC_ERR_USER, "This program is started by krylith-bench");
  const Span span{std::stoi(argv[3]), std::stoi(argv[4])};

  Mat a;
  Vec b, x, r;
  check(MatCreate(PETSC_COMM_WORLD, &a));
  load(argv[1], a, MatLoad);
  check(MatCreateVecs(a, &x, &b));
  check(VecDuplicate(b, &r));
  load(argv[2], b, VecLoad);

  PetscInt iterations = span.many;
  const double time = span.many > 0 ? time_iteration(a, b, x, span)
                                    : second_run([&] { return time_solve(a, b, x, iterations); });

  PetscReal r_norm, b_norm;
  check(MatResidual(a, b, x, r));
  check(VecNorm(r, NORM_2, &r_norm));
  check(VecNorm(b, NORM_2, &b_norm));
  check(PetscPrintf(PETSC_COMM_WORLD, "result %.9e %.9e %d\n", time, r_norm / b_norm,
                    static_cast<int>(iterations)));
  check(MatDestroy(&a));
  for (Vec* vector : {&b, &x, &r}) check(VecDestroy(vector));
  return PetscFinalize();
}
