// Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithms 9.5 and 9.6 (flexible).
// The compressed basis is from Aliaga, Anzt, Grützmacher, Quintana-Ortí and Tomás, "Compressed basis GMRES on
// high-performance graphics processing units", Int. J. High Perform. Comput. Appl. 37 (2023).
#include "krylith/kernels/krylov/gmres.hpp"

#include <algorithm>

#include "krylith/kernels/multigrid/scaling.hpp"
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

template <class T, class Stored>
class GmresMethod final : public KrylovMethod<T> {
 public:
  GmresMethod(const KrylovSystem<T>& system, int restart)
      : system_(system),
        size_(restart + 1),
        directions_(system.flexible && system.m ? stride_ * restart : 0, system.backend) {}

  T* residual() override { return w.data(); }
  [[nodiscard]] int cycle_length() const override { return size_ - 1; }
  [[nodiscard]] double precision() const override {
    return std::is_same_v<T, Stored> ? epsilon<T> : 8 * epsilon<Stored>;
  }

  void start(double norm) override {
    fill<Real<T>>(norms_.slice(0, 1), norm);
    fill<T>(null_vector_.slice(0, 1), 1);
    system_.run(GmresStart<T, Stored>{w, system_.factors, basis_, next});
  }

  // Traffic at step j with a diagonal M: A and (2j + 9)n values, of which 2j + 3 are the basis.
  void iterate() override {
    if (system_.m) system_.m(next.data(), {.y = z});
    system_.a(z.data(), {.y = w});
    system_.run(GmresProject<T, Stored>{arnoldi_, basis_, w});
    system_.backend->run(size_ - 1, GmresCorrect<T>{arnoldi_});
    system_.run(GmresExtend<T, Stored>{arnoldi_, basis_, w, system_.factors, next, z, directions_});
  }

  const T* correction(int steps) override {
    const std::vector<Real<T>> norms = norms_.slice(0, steps + 1).to_vector();
    std::vector<T> y = least_squares(hessenberg_.slice(0, steps * size_).to_vector(), norms, size_, steps);
    for (int j = 0; j < steps; ++j) y[j] /= -norms[j];
    system_.backend->copy(coefficients_.data(), y.data(), steps * sizeof(T), Transfer::from_host);
    if (!directions_.empty()) {
      system_.run(SubtractCombination<T>{{}, directions_, stride_, coefficients_, steps, w});
      return w.data();
    }
    system_.run(SubtractCombination<T, Stored>{{}, basis_, stride_, coefficients_, steps, w});
    const Array<T>& d = system_.m ? z : w;
    if (system_.preconditioned()) system_.precondition(w.data(), {.y = d});
    return d.data();
  }

 private:
  [[nodiscard]] Array<T> small(Count columns = 1) const { return zeros<T>(size_ * columns, system_.backend); }

  KrylovSystem<T> system_;
  int size_;
  Count stride_ = system_.template stride<Stored>();
  Array<Stored> basis_{stride_ * size_, system_.backend};
  Array<T> directions_;
  Array<T> w = system_.vector(), next = system_.vector(), z = system_.m ? system_.vector() : next;
  Array<Real<T>> norms_{size_, system_.backend};
  Array<T> projections_ = small(), gram_ = small(size_), hessenberg_ = small(size_), coefficients_ = small(),
           null_vector_ = small();
  Arnoldi<T> arnoldi_{system_.progress, size_,         stride_,     norms_, projections_, gram_,
                      hessenberg_,      coefficients_, null_vector_};
};

}  // namespace

template <class T>
MethodPtr<T> make_gmres(const KrylovSystem<T>& system, int restart, bool compressed) {
  if (compressed) return std::make_unique<GmresMethod<T, Reduced<T>>>(system, restart);
  return std::make_unique<GmresMethod<T, T>>(system, restart);
}

#define INSTANTIATE(T) template MethodPtr<T> make_gmres(const KrylovSystem<T>&, int, bool);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
