// Jacobi-preconditioned CG and GMRES as a user of cuSPARSE and cuBLAS writes them, with scalars on the host.
#include <array>
#include <cmath>

#include "bench/peers/cuda.hpp"

namespace krylith::bench::cuda {
namespace {

class Solver {
 public:
  explicit Solver(const Iterations& job)
      : problem_(job.problem),
        method_(job.method),
        n_(problem_.a.rows()),
        stride_((n_ + 15) / 16 * 16),
        x_(n_, 0, problem_.a.backend()),
        z_(x_.clone()),
        projections_(gmres_restart, 0, x_.backend()),
        work_(stride_ * (method_ == Method::cg ? 3 : gmres_restart + 1), x_.backend()) {
    std::vector<double> diagonal = problem_.a.diagonal().to_vector();
    for (double& entry : diagonal) entry = entry == 0 ? 1 : 1 / entry;
    inverse_diagonal_ = Array<double>(std::move(diagonal)).on(x_.backend());
    multiply_ = fastest_csr({problem_, problem_.a, z_.data(), false});
  }

  void solve(int iterations) {
    clear(x_.data());
    if (method_ == Method::cg) return cg(iterations);
    for (; iterations > 0; iterations -= gmres_restart) gmres_cycle(std::min(iterations, gmres_restart));
  }

  [[nodiscard]] double relative_residual() const {
    LocalVector<double> r = problem_.b.clone();
    problem_.a.apply_add(-1, x_, r);
    return r.norm() / problem_.b.norm();
  }

 private:
  // p is kept divided by (r, z), which makes its update one axpy.
  void cg(int iterations) {
    double *r = vector(0), *p = vector(1), *q = vector(2), *z = z_.data();
    check(cublasDcopy(blas(), n_, problem_.b.data(), 1, r, 1));
    clear(p);
    for (int k = 0; k < iterations; ++k) {
      precondition(r, z);
      axpy(1 / dot(r, z), z, p);
      multiply_(p, q);
      const double alpha = 1 / dot(p, q);
      axpy(alpha, p, x_.data());
      axpy(-alpha, q, r);
      if (dot(r, r) == 0) return;  // A solver pays for this test, whatever its tolerance.
    }
  }

  // Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithm 9.5, with one pass of classical
  // Gram-Schmidt.
  void gmres_cycle(int steps) {
    using Small = std::array<double, gmres_restart + 1>;
    std::array<Small, gmres_restart> h{};  // By columns
    Small g{}, cosine{}, sine{};
    double *z = z_.data(), *on_device = projections_.data();
    multiply_(x_.data(), vector(0));
    axpy(-1, problem_.b.data(), vector(0));
    g[0] = -normalise(vector(0));
    for (int j = 0; j < steps; ++j) {
      double* w = vector(j + 1);
      precondition(vector(j), z);
      multiply_(z, w);
      basis_product(CUBLAS_OP_T, j + 1, 1, w, 0, on_device);
      basis_product(CUBLAS_OP_N, j + 1, -1, on_device, 1, w);
      check(cudaMemcpyAsync(h[j].data(), on_device, (j + 1) * sizeof(double), cudaMemcpyDeviceToHost,
                            stream()));
      h[j][j + 1] = normalise(w);  // This also waits for the copy.
      const auto rotate = [&](int i, Small& v) {
        const double upper = cosine[i] * v[i] + sine[i] * v[i + 1];
        v[i + 1] = cosine[i] * v[i + 1] - sine[i] * v[i];
        v[i] = upper;
      };
      for (int i = 0; i < j; ++i) rotate(i, h[j]);
      const double length = std::hypot(h[j][j], h[j][j + 1]);
      cosine[j] = h[j][j] / length, sine[j] = h[j][j + 1] / length;
      rotate(j, h[j]);
      rotate(j, g);
    }
    for (int j = steps - 1; j >= 0; --j) {
      g[j] /= h[j][j];
      for (int i = 0; i < j; ++i) g[i] -= h[j][i] * g[j];
    }
    check(cudaMemcpyAsync(on_device, g.data(), steps * sizeof(double), cudaMemcpyHostToDevice, stream()));
    basis_product(CUBLAS_OP_N, steps, 1, on_device, 0, vector(steps));
    precondition(vector(steps), z);
    axpy(1, z, x_.data());
  }

  [[nodiscard]] double* vector(int i) const { return work_.data() + i * stride_; }
  void clear(double* v) const { check(cudaMemsetAsync(v, 0, n_ * sizeof(double), stream())); }
  void axpy(double alpha, const double* x, double* y) const {
    check(cublasDaxpy(blas(), n_, &alpha, x, 1, y, 1));
  }
  void precondition(const double* r, double* z) const {
    check(cublasDdgmm(blas(), CUBLAS_SIDE_LEFT, n_, 1, r, n_, inverse_diagonal_.data(), 1, z, n_));
  }
  double dot(const double* x, const double* y) const {
    double result = 0;
    check(cublasDdot(blas(), n_, x, 1, y, 1, &result));
    return result;
  }
  double normalise(double* v) const {
    const double norm = std::sqrt(dot(v, v)), inverse = 1 / norm;
    check(cublasDscal(blas(), n_, &inverse, v, 1));
    return norm;
  }
  /// y = alpha op(V) x + beta y, where V is the first `count` vectors
  void basis_product(cublasOperation_t op, int count, double alpha, const double* x, double beta,
                     double* y) const {
    check(
        cublasDgemv(blas(), op, n_, count, &alpha, vector(0), static_cast<int>(stride_), x, 1, &beta, y, 1));
  }

  const Problem& problem_;
  Method method_;
  Index n_;
  Count stride_;  ///< Keeps every vector aligned
  LocalVector<double> x_, z_, projections_;
  Array<double> work_, inverse_diagonal_;
  Multiply multiply_;
};

}  // namespace

Trial iterations(const Iterations& job) {
  const auto solver = std::make_shared<Solver>(job);
  Sampler sample = per_iteration([solver](int count) { solver->solve(count); }, job.span, synchronize);
  return {std::move(sample), solver->relative_residual()};
}

}  // namespace krylith::bench::cuda
