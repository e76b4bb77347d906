// Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithms 9.5 and 9.6 (flexible).
#include "krylith/kernels/krylov/gmres.hpp"

#include <algorithm>

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// The y that minimises |norms[0] e_1 - H y|, by Givens rotations. Column j of H is h[j * size ...], with
/// norms[j + 1] below it. Columns from the first that adds nothing but rounding error get zero.
template <class T>
std::vector<T> least_squares(std::vector<T> h, const std::vector<Real<T>>& norms, int size, int steps) {
  const auto conj = [](T value) -> T { return conjugate(Native<T>(value)); };
  std::vector<T> y(steps + 1);
  y[0] = norms[0];
  int rank = 0;
  for (; rank < steps; ++rank) {
    const int j = rank;
    T* column = &h[j * size];
    const Real<T> pivot = std::hypot(std::abs(column[j]), norms[j + 1]);
    Real<T> largest = 0;
    for (int i = 0; i < j; ++i) largest = std::max(largest, std::abs(column[i]));
    if (pivot <= epsilon<T> * largest) break;
    const T c = column[j] / pivot, s = norms[j + 1] / pivot;
    const auto rotate = [&](T* pair) {
      std::tie(pair[0], pair[1]) = std::pair(conj(c) * pair[0] + s * pair[1], c * pair[1] - s * pair[0]);
    };
    column[j] = pivot;
    for (int later = j + 1; later < steps; ++later) rotate(&h[later * size + j]);
    rotate(&y[j]);
  }
  std::fill(y.begin() + rank, y.end(), T{});
  for (int j = rank - 1; j >= 0; --j) {
    y[j] /= h[j * size + j];
    for (int i = 0; i < j; ++i) y[i] -= h[j * size + i] * y[j];
  }
  return y;
}

template <class T>
class GmresMethod final : public KrylovMethod<T> {
 public:
  GmresMethod(const KrylovSystem<T>& system, int restart)
      : system_(system),
        size_(restart + 1),
        directions_(system.flexible && system.m ? stride_ * restart : 0, system.backend) {}

  T* residual() override { return basis_.data(); }
  [[nodiscard]] int cycle_length() const override { return size_ - 1; }

  void start(double norm) override {
    fill<Real<T>>(norms_.slice(0, 1), norm);
    fill<T>(null_vector_.slice(0, 1), 1);
    system_.run(DiagonalProduct<T>{system_.factors, basis_, {.y = next}});
  }

  // Traffic at step j with a diagonal M: A and (2j + 9)n values.
  void iterate() override {
    if (system_.m) system_.m(next.data(), {.y = z});
    system_.a(z.data(), {.y = w});
    system_.run(GmresProject<T>{arnoldi_, w});
    system_.backend->run(size_ - 1, GmresCorrect<T>{arnoldi_});
    system_.run(GmresExtend<T>{arnoldi_, w, system_.factors, next, z, directions_});
  }

  const T* correction(int steps) override {
    const std::vector<Real<T>> norms = norms_.slice(0, steps + 1).to_vector();
    std::vector<T> y = least_squares(hessenberg_.slice(0, steps * size_).to_vector(), norms, size_, steps);
    for (int j = 0; j < steps; ++j) y[j] /= -norms[j];
    system_.backend->copy(coefficients_.data(), y.data(), steps * sizeof(T), Transfer::from_host);
    const bool flexible = !directions_.empty();
    system_.run(
        SubtractCombination<T>{{}, flexible ? directions_ : basis_, stride_, coefficients_, steps, w});
    if (flexible || !system_.preconditioned()) return w.data();
    system_.precondition(w.data(), {.y = next});
    return next.data();
  }

 private:
  [[nodiscard]] Array<T> small(Count columns = 1) const { return zeros<T>(size_ * columns, system_.backend); }

  KrylovSystem<T> system_;
  int size_;
  /// An odd number of 512-byte lines, so that the vectors do not compete for the same cache sets.
  Count stride_ = (divide_up(system_.n * sizeof(T), 512) | 1) * 512 / sizeof(T);
  Array<T> basis_{stride_ * size_, system_.backend}, directions_;
  Array<T> w = system_.vector(), next = system_.vector(), z = system_.m ? system_.vector() : next;
  Array<Real<T>> norms_{size_, system_.backend};
  Array<T> projections_ = small(), gram_ = small(size_), hessenberg_ = small(size_), coefficients_ = small(),
           null_vector_ = small();
  Arnoldi<T> arnoldi_{system_.progress, size_, stride_,     basis_,        norms_,
                      projections_,     gram_, hessenberg_, coefficients_, null_vector_};
};

}  // namespace

template <class T>
MethodPtr<T> make_gmres(const KrylovSystem<T>& system, int restart) {
  return std::make_unique<GmresMethod<T>>(system, restart);
}

#define INSTANTIATE(T) template MethodPtr<T> make_gmres(const KrylovSystem<T>&, int);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
