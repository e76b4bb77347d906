// Runs petsc_main.cpp under mpiexec. Each sample is a new launch, since waiting MPI processes keep cores
// busy.
#include <cstdio>
#include <cstdlib>

#include "bench/peers/peers.hpp"
#include "krylith/base/io.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

struct Scratch {
  std::string path = std::filesystem::temp_directory_path() / "krylith-bench-XXXXXX";

  Scratch() {
    if (mkdtemp(path.data()) == nullptr) fail<FileError>("{}: cannot be created", path);
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

struct Outcome {
  double seconds, residual;
};

Outcome launch(const std::string& command) {
  std::FILE* pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) fail<Error>("cannot start a shell");
  Outcome outcome{};
  bool found = false;
  for (char line[256]; std::fgets(line, sizeof line, pipe) != nullptr;)
    found |= std::sscanf(line, "result %lf %lf", &outcome.seconds, &outcome.residual) == 2;
  if (pclose(pipe) != 0 || !found) fail<Error>("no result from {}", KRYLITH_MPIEXEC);
  return outcome;
}

}  // namespace

Trial petsc_iterations(const Iterations& job) {
  const auto scratch = std::make_shared<Scratch>();
  const std::string matrix = scratch->path + "/a.petsc", rhs = scratch->path + "/b.petsc";
  write_matrix(matrix, job.problem.a);
  write_vector(rhs, job.problem.b);
  const std::string method =
      job.method == Method::cg ? "cg -ksp_norm_type unpreconditioned"
                               : fmt::format("gmres -ksp_pc_side right -ksp_gmres_restart {}", gmres_restart);
  const std::string command = fmt::format(
      "OMP_NUM_THREADS=1 UCX_TLS=self,sm {} -n {} {} {} {} {} {} -pc_type jacobi -ksp_type {} </dev/null",
      shell_word(KRYLITH_MPIEXEC), backend_info().processors, shell_word(KRYLITH_PETSC_PROGRAM),
      shell_word(matrix), shell_word(rhs), job.span.few, job.span.many, method);
  return {[scratch, command] { return launch(command).seconds; }, launch(command).residual};
}

}  // namespace krylith::bench
