// krylith-bench-petsc MATRIX RHS TASK [PETSc options], where TASK and what it prints are:
//   iterate FEW MANY   the seconds of one iteration, then the relative residual and the count after MANY of
//   them solve              the same for a whole solve with its set-up precondition       the seconds of a
//   set-up with the first application, those of a later one, and |M b| / |b|
#include <petscksp.h>

#include <array>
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

/// The same on all processes, so that they leave a loop together.
double agreed_seconds(const Work& work) {
  double time = seconds(work, barrier);
  MPI_Bcast(&time, 1, MPI_DOUBLE, 0, PETSC_COMM_WORLD);
  return time;
}

double norm_of(Vec v) {
  PetscReal norm;
  check(VecNorm(v, NORM_2, &norm));
  return norm;
}

KSP make_solver(Mat a) {
  KSP ksp;
  check(KSPCreate(PETSC_COMM_WORLD, &ksp));
  check(KSPSetOperators(ksp, a, a));
  check(KSPSetFromOptions(ksp));
  return ksp;
}

double time_iteration(Mat a, Vec b, Vec x, Span span, const std::function<void(KSP)>& then) {
  KSP ksp = make_solver(a);
  const auto solve = [&](int iterations) {
    const Work work = [&] {
      check(KSPSetTolerances(ksp, 0, 0, PETSC_MAX_REAL, iterations));
      check(KSPSolve(ksp, b, x));
    };
    return agreed_seconds(work);
  };
  solve(span.few);
  std::vector<double> samples;
  for (double spent = 0; spent < 0.05;) {
    const double few = solve(span.few), many = solve(span.many);
    samples.push_back((many - few) / (span.many - span.few));
    spent += few + many;
  }
  then(ksp);
  check(KSPDestroy(&ksp));
  return median(samples);
}

/// Times `first_use` with a new solver on a new copy of the matrix, and then calls `then`.
double time_from_scratch(Mat a, const std::function<void(KSP)>& first_use,
                         const std::function<void(KSP)>& then) {
  Mat fresh;
  KSP ksp;
  check(MatDuplicate(a, MAT_COPY_VALUES, &fresh));
  const double time = seconds([&] { first_use(ksp = make_solver(fresh)); }, barrier);
  then(ksp);
  check(KSPDestroy(&ksp));
  check(MatDestroy(&fresh));
  return time;
}

std::array<double, 3> time_preconditioner(Mat a, Vec b, Vec x) {
  const auto apply = [&](KSP ksp) {
    PC pc;
    check(KSPGetPC(ksp, &pc));
    check(PCApply(pc, b, x));
  };
  std::vector<double> samples;
  const auto sample = [&](KSP ksp) {
    samples.clear();
    for (double spent = 0; spent < 0.02; spent += samples.back())
      samples.push_back(agreed_seconds([&] { apply(ksp); }));
  };
  const double set_up = second_run([&] { return time_from_scratch(a, apply, sample); });
  return {set_up, median(samples), norm_of(x) / norm_of(b)};
}

std::array<double, 3> time_solver(Mat a, Vec b, Vec x, Span span) {
  PetscInt iterations = 0;
  const auto solve = [&](KSP ksp) { check(KSPSolve(ksp, b, x)); };
  const auto count = [&](KSP ksp) { check(KSPGetIterationNumber(ksp, &iterations)); };
  const double time = span.many > 0 ? time_iteration(a, b, x, span, count)
                                    : second_run([&] { return time_from_scratch(a, solve, count); });
  Vec r;
  check(VecDuplicate(b, &r));
  check(MatResidual(a, b, x, r));
  const double residual = norm_of(r) / norm_of(b);
  check(VecDestroy(&r));
  return {time, residual, static_cast<double>(iterations)};
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  const std::string task = argc > 3 ? argv[3] : "";
  PetscCheck(task == "solve" || task == "precondition" || (task == "iterate" && argc > 5), PETSC_COMM_WORLD,
             PETSC_ERR_USER, "This program is started by krylith-bench");
  const Span span = task == "iterate" ? Span{std::stoi(argv[4]), std::stoi(argv[5])} : Span{};

  Mat a;
  Vec b, x;
  check(MatCreate(PETSC_COMM_WORLD, &a));
  load(argv[1], a, MatLoad);
  check(MatCreateVecs(a, &x, &b));
  load(argv[2], b, VecLoad);

  const auto result = task == "precondition" ? time_preconditioner(a, b, x) : time_solver(a, b, x, span);
  check(PetscPrintf(PETSC_COMM_WORLD, "result %.9e %.9e %.9e\n", result[0], result[1], result[2]));
  check(MatDestroy(&a));
  for (Vec* vector : {&b, &x}) check(VecDestroy(vector));
  return PetscFinalize();
}
