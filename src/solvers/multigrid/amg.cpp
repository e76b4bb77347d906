#include "krylith/solvers/multigrid/amg.hpp"

#include "krylith/solvers/krylov/solver.hpp"
#include "krylith/solvers/multigrid/hierarchy.hpp"

namespace krylith {

template <class T>
Amg<T>::Amg(const LocalMatrix<T>& a, const AmgOptions& options, const AmgHints<T>& hints)
    : hierarchy_(std::make_shared<Hierarchy<T>>(a, options, hints)) {}

template <class T>
SolveResult Amg<T>::solve(const LocalVector<T>& b, LocalVector<T>& x, const IterationOptions& options) const {
  return KrylovSolver<T>(Method::richardson, hierarchy_->matrix(), this, options).solve(b, x);
}

template <class T>
void Amg<T>::update(const LocalMatrix<T>& a) {
  hierarchy_->update(a);
}

template <class T>
AmgSummary Amg<T>::summary() const {
  return hierarchy_->built().summary;
}

template <class T>
Index Amg<T>::rows() const {
  return hierarchy_->matrix().rows();
}

template <class T>
BackendPtr Amg<T>::backend() const {
  return hierarchy_->matrix().backend();
}

template <class T>
Prepared<T> Amg<T>::prepare(Count /*products*/) const {
  return hierarchy_->built().traits;
}

// A solver's vectors have about unit norm, but a caller's may be out of single precision's range.
template <class T>
void Amg<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  const BackendPtr where = backend();
  const double size = reduce(where, rows(), kernels::Norms<T>{x})[0].root();
  hierarchy_->built().cycle->multiply(x, out, std::isnormal(size) ? std::ldexp(1.0, -std::ilogb(size)) : 1);
}

template <class T>
bool Amg<T>::strengthen() const {
  return hierarchy_->promote();
}

#define INSTANTIATE(T) template class Amg<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
