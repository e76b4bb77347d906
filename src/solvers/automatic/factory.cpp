#include "krylith/solvers/automatic/factory.hpp"

#include "krylith/solvers/direct/direct.hpp"
#include "krylith/solvers/krylov/solver.hpp"
#include "krylith/solvers/preconditioners/ilu.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/polynomial.hpp"
#include "krylith/solvers/preconditioners/schur.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

template <class T>
std::shared_ptr<Operator<T>> make_inverse(const LocalMatrix<T>& a, const SolveOptions& given,
                                          const AmgHints<T>& hints = {}) {
  const SolveOptions options = complete(situation_of(a, hints), given);
  std::shared_ptr<Operator<T>> m = make_preconditioner(a, options, hints);
  if (options.solver != Method::automatic)
    return std::make_shared<KrylovSolver<T>>(options.solver, a, m.get(), options.iteration);
  if (!m) fail("nested options with the preconditioner 'none' must name a solver");
  return m;
}

template <class T>
std::function<OperatorPtr<T>(const LocalMatrix<T>&)> factory_for(const Nested& nested) {
  if (nested.get() == nullptr) return nullptr;
  return [nested](const LocalMatrix<T>& a) { return make_inverse(a, *nested.get()); };
}

}  // namespace

template <class T>
std::shared_ptr<Operator<T>> make_preconditioner(const LocalMatrix<T>& a, const SolveOptions& options,
                                                 const AmgHints<T>& hints) {
  switch (options.preconditioner) {
    case Preconditioner::automatic: break;
    case Preconditioner::none: return nullptr;
    case Preconditioner::jacobi: return std::make_shared<Jacobi<T>>(a);
    case Preconditioner::chebyshev: return std::make_shared<Chebyshev<T>>(a, options.polynomial);
    case Preconditioner::neumann: return std::make_shared<Neumann<T>>(a, options.polynomial);
    case Preconditioner::ilu: return std::make_shared<Ilu<T>>(a);
    case Preconditioner::ilut: return std::make_shared<Ilut<T>>(a, options.ilut);
    case Preconditioner::direct: return std::make_shared<Direct<T>>(a, options.direct);
    case Preconditioner::schur: {
      const Nested multigrid = SolveOptions{.preconditioner = Preconditioner::amg, .amg = options.amg};
      return std::make_shared<Schur<T>>(
          a, options.schur.form,
          factory_for<T>(options.schur.primary.get() ? options.schur.primary : multigrid),
          factory_for<T>(options.schur.complement));
    }
    case Preconditioner::inner:
      if (options.inner.get() == nullptr) fail("the preconditioner 'inner' needs the options 'inner'");
      return make_inverse(a, *options.inner.get(), hints);
    case Preconditioner::amg: {
      AmgHints<T> with_smoother = hints;
      if (options.smoother.get()) with_smoother.smoother = factory_for<T>(options.smoother);
      return std::make_shared<Amg<T>>(a, options.amg, with_smoother);
    }
  }
  fail("{} is not a preconditioner", static_cast<int>(options.preconditioner));
}

#define INSTANTIATE(T)                                                                                  \
  template std::shared_ptr<Operator<T>> make_preconditioner(const LocalMatrix<T>&, const SolveOptions&, \
                                                            const AmgHints<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
