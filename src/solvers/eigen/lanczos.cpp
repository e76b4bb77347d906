#include "krylith/solvers/eigen/lanczos.hpp"

#include <algorithm>

#include "krylith/base/launch.hpp"
#include "krylith/kernels/epilogue.hpp"
#include "krylith/kernels/multigrid/smoothing.hpp"

namespace krylith {

using namespace kernels;

template <class T>
Lanczos<T>::Lanczos(Array<T> start, Multiply<T> a, Multiply<T> m, bool orthogonal)
    : a_(std::move(a)),
      m_(std::move(m)),
      orthogonal_(orthogonal),
      v_(std::move(start)),
      previous_(zeros<T>(v_.size(), v_.backend())),
      product_(v_.size(), v_.backend()),
      preconditioned_(m_ ? v_.size() : 0, v_.backend()) {}

template <class T>
bool Lanczos<T>::advance(int steps) {
  Backend& backend = *v_.backend();
  const Array<LanczosScalars<T>> scalars(steps + 1, v_.backend());
  LanczosScalars<T>* step = scalars.data();
  const auto precondition = [&] {
    m_(v_.data(), {.y = preconditioned_, .dot_with = v_, .dots = step->norm});
  };
  m_ ? precondition()
     : backend.run(v_.size(), Dot<T>{v_, v_, reinterpret_cast<typename Dot<T>::Sum*>(step->norm)});
  for (int j = 0; j < steps; ++j) {
    const T* z = m_ ? preconditioned_.data() : v_.data();
    a_(z, {.y = product_, .dot_with = z, .dots = step->dots});
    backend.run(v_.size(), LanczosStep<T>{step, j == 0, orthogonal_, static_cast<Real<T>>(previous_norm_),
                                          product_, v_, previous_});
    std::swap(v_, previous_), ++step;
    if (m_) precondition();
  }

  const std::vector<LanczosScalars<T>> found = scalars.to_vector();
  for (int j = 0; j < steps; ++j) {
    previous_norm_ = std::real(found[j].norm[0]);
    const double diagonal = std::real(found[j].dots[0]) / previous_norm_,
                 square = std::real(found[j + 1].norm[0]);
    largest_square_ = std::max({largest_square_, diagonal * diagonal, square});
    const double noise = 1e4 * epsilon<T> * epsilon<T> * largest_square_;
    has_failed_ = !(previous_norm_ > 0) || !std::isfinite(diagonal + square) || square < -noise;
    if (has_failed_) return false;
    tridiagonal_.diagonal.push_back(diagonal), tridiagonal_.squares.push_back(std::max(square, 0.0));
    if (square <= noise) return false;
  }
  return true;
}

#define INSTANTIATE(T) template class Lanczos<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
