#include "bench/problem.hpp"

#include "krylith/base/io.hpp"
#include "krylith/utils/fail.hpp"
#include "workloads/random.hpp"
#include "workloads/workloads.hpp"

namespace krylith::bench {
namespace {

Problem make_problem(std::string name, std::string_view size, const LocalMatrix<double>& matrix,
                     LocalVector<double> b, std::uint64_t seed) {
  const Csr<double> host = matrix.to_csr();
  Problem problem{std::move(name),           std::string(size), host,
                  LocalMatrix<double>(host), std::move(b),      random_vector(host.cols, seed + 1)};
  problem.seed = seed;
  problem.a.move_to_accelerator();
  problem.b.move_to_accelerator();
  problem.x.move_to_accelerator();
  problem.a.apply(problem.x, problem.ax);
  return problem;
}

}  // namespace

LocalVector<double> random_vector(Index size, std::uint64_t seed) {
  const Array<double> values(size, host_backend());
  double* data = values.data();
#pragma omp parallel for
  for (Index i = 0; i < size; ++i) data[i] = workloads::Random{seed}(i, workloads::Stream::rhs);
  return LocalVector<double>(values);
}

Problem generate_problem(const std::string& name, const std::string& size, std::uint64_t seed) {
  if (name != dense_system) {
    workloads::System system = workloads::make(name, size, seed);
    Problem problem = make_problem(name, size, system.a, std::move(system.b), seed);
    problem.coordinates = system.coordinates.clone(accelerator());
    return problem;
  }
  const Count n = size == "small" ? 1024 : size == "medium" ? 4096 : size == "large" ? 8192 : std::stoi(size);
  if (n * n > max_index) fail("a dense matrix of size {} has 2^31 entries or more", size);
  const auto rows = static_cast<Index>(n);
  const LocalMatrix<double> dense(Dense<double>{rows, rows, random_vector(rows * rows, seed).release()});
  return make_problem(name, size, dense, {}, seed);
}

Problem read_problem(const std::string& path, std::uint64_t seed) {
  const auto matrix = read_matrix<double>(path);
  if (matrix.nonzeros() == 0) fail("{} has no entries to time", path);
  const std::string file = std::filesystem::path(path).filename();
  return make_problem(file.substr(0, file.find('.')), file_size, matrix, random_vector(matrix.rows(), seed),
                      seed);
}

}  // namespace krylith::bench
