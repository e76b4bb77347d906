#include "krylith/solvers/automatic/factory.hpp"

#include "krylith/solvers/direct/direct.hpp"
#include "krylith/solvers/krylov/normal_equations.hpp"
#include "krylith/solvers/krylov/solver.hpp"
#include "krylith/solvers/preconditioners/approximate_inverse.hpp"
#include "krylith/solvers/preconditioners/cpr.hpp"
#include "krylith/solvers/preconditioners/field_split.hpp"
#include "krylith/solvers/preconditioners/gauss_seidel.hpp"
#include "krylith/solvers/preconditioners/ilu.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/mixed_precision.hpp"
#include "krylith/solvers/preconditioners/polynomial.hpp"
#include "krylith/solvers/preconditioners/schur.hpp"
#include "krylith/solvers/preconditioners/schwarz.hpp"
#include "krylith/solvers/preconditioners/variable.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

template <class T>
std::shared_ptr<Operator<T>> make_inverse(const LocalMatrix<T>& a, const SolveOptions& given,
                                          const AmgHints<T>& hints = {}) {
  const SolveOptions options = complete(situation_of(a, hints), given);
  std::shared_ptr<Operator<T>> m = make_preconditioner(*matrix_to_precondition(a, options), options, hints);
  if (options.solver != Method::automatic)
    return std::make_shared<KrylovSolver<T>>(options.solver, a, m.get(), options.iteration);
  if (!m) fail("nested options with the preconditioner 'none' must name a solver");
  return m;
}

template <class T>
InverseFactory<T> factory_for(const Nested& nested) {
  if (nested.get() == nullptr) return nullptr;
  return [nested](const LocalMatrix<T>& a) { return make_inverse(a, *nested.get()); };
}

/// Multigrid with the outer options, unless others were given.
template <class T>
InverseFactory<T> factory_or_multigrid(const Nested& nested, const SolveOptions& outer) {
  return factory_for<T>(nested.get() ? nested
                                     : SolveOptions{.preconditioner = Preconditioner::amg, .amg = outer.amg});
}

/// By default the plan's first method, as far as single precision is sure to reach.
template <class S>
InverseFactory<S> factory_or_short_solve(const Nested& nested) {
  if (nested.get()) return factory_for<S>(nested);
  return [](const LocalMatrix<S>& a) {
    const IterationOptions rough{.relative_tolerance = 1e-3, .max_iterations = 1000, .weighted_test = false};
    return make_inverse(a, make_plan(situation_of(a), {.iteration = rough}).front().options);
  };
}

bool is_fixed_and_symmetric(const Nested& nested) {
  return !nested.get() || (nested.get()->solver == Method::automatic && keeps_symmetry(*nested.get()));
}

}  // namespace

template <class T>
std::shared_ptr<const LocalMatrix<T>> matrix_to_precondition(const LocalMatrix<T>& a,
                                                             const SolveOptions& options) {
  if (options.solver != Method::lsqr || options.preconditioner == Preconditioner::none)
    return a.share_matrix();
  return normal_equations(a, options.preconditioner == Preconditioner::jacobi).share_matrix();
}

bool keeps_symmetry(const SolveOptions& options) {
  switch (options.preconditioner) {
    using enum Preconditioner;
    case none:
    case jacobi:
    case amg:
    case ilu:
    case chebyshev:
    case neumann:
    case block_jacobi:
    case sgs:
    case multicolor_sgs:
    case ic:
    case multicolor_ilu:
    case fsai: return true;
    case schwarz:
    case multi_elimination: return is_fixed_and_symmetric(options.inner);
    case field_split:
      return options.field_split.form != FieldForm::multiplicative &&
             is_fixed_and_symmetric(options.field_split.first) &&
             is_fixed_and_symmetric(options.field_split.others);
    default: return false;
  }
}

template <class T>
std::shared_ptr<Operator<T>> make_preconditioner(const LocalMatrix<T>& a, const SolveOptions& options,
                                                 const AmgHints<T>& hints) {
  const RowOrder colours = RowOrder::multicolor;
  const InverseFactory<T> inner = factory_for<T>(options.inner);
  switch (options.preconditioner) {
    case Preconditioner::automatic: break;
    case Preconditioner::none: return nullptr;
    case Preconditioner::jacobi: return std::make_shared<Jacobi<T>>(a);
    case Preconditioner::chebyshev: return std::make_shared<Chebyshev<T>>(a, options.polynomial);
    case Preconditioner::neumann: return std::make_shared<Neumann<T>>(a, options.polynomial);
    case Preconditioner::block_jacobi: return std::make_shared<BlockJacobi<T>>(a, options.block_jacobi);
    case Preconditioner::gauss_seidel: return std::make_shared<GaussSeidel<T>>(a, options.relaxation);
    case Preconditioner::multicolor_gauss_seidel:
      return std::make_shared<GaussSeidel<T>>(a, options.relaxation, colours);
    case Preconditioner::sgs: return std::make_shared<SymmetricGaussSeidel<T>>(a, options.relaxation);
    case Preconditioner::multicolor_sgs:
      return std::make_shared<SymmetricGaussSeidel<T>>(a, options.relaxation, colours);
    case Preconditioner::ilu: return std::make_shared<Ilu<T>>(a, options.ilu);
    case Preconditioner::multicolor_ilu: return std::make_shared<Ilu<T>>(a, options.ilu, colours);
    case Preconditioner::fixed_point_ilu: return std::make_shared<FixedPointIlu<T>>(a, options.ilu);
    case Preconditioner::ic: return std::make_shared<IncompleteCholesky<T>>(a, options.ilu);
    case Preconditioner::ilut: return std::make_shared<Ilut<T>>(a, options.ilut);
    case Preconditioner::fsai: return std::make_shared<Fsai<T>>(a, options.approximate_inverse);
    case Preconditioner::spai: return std::make_shared<Spai<T>>(a, options.approximate_inverse);
    case Preconditioner::direct: return std::make_shared<Direct<T>>(a, options.direct);
    case Preconditioner::schwarz: return std::make_shared<Schwarz<T>>(a, options.schwarz, inner);
    case Preconditioner::ras: return std::make_shared<RestrictedSchwarz<T>>(a, options.schwarz, inner);
    case Preconditioner::multi_elimination:
      return std::make_shared<MultiElimination<T>>(a, options.multi_elimination, inner);
    case Preconditioner::mixed_precision:
      return std::make_shared<MixedPrecision<T>>(a, factory_or_short_solve<InSingle<T>>(options.inner));
    case Preconditioner::schur:
      return std::make_shared<Schur<T>>(a, options.schur.form,
                                        factory_or_multigrid<T>(options.schur.primary, options),
                                        factory_for<T>(options.schur.complement), options.schur.split);
    case Preconditioner::cpr:
      return std::make_shared<Cpr<T>>(a, options.cpr.cells,
                                      factory_or_multigrid<T>(options.cpr.pressure, options),
                                      factory_for<T>(options.cpr.whole));
    case Preconditioner::field_split: {
      const auto& [form, layout, first, others] = options.field_split;
      const std::array factories = {factory_or_multigrid<T>(first, options),
                                    factory_or_multigrid<T>(others, options)};
      return std::make_shared<FieldSplit<T>>(
          a, layout, form,
          [factories](Index field, const LocalMatrix<T>& block) { return factories[field > 0](block); });
    }
    case Preconditioner::variable: {
      const auto& [first, second] = options.variable;
      if (!first.get() || !second.get())
        fail("the preconditioner 'variable' needs the options 'variable.first' and 'variable.second'");
      return std::make_shared<Variable<T>>(std::vector<const Operator<T>*>{
          make_inverse(a, *first.get(), hints).get(), make_inverse(a, *second.get(), hints).get()});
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
  template std::shared_ptr<const LocalMatrix<T>> matrix_to_precondition(const LocalMatrix<T>&,          \
                                                                        const SolveOptions&);           \
  template std::shared_ptr<Operator<T>> make_preconditioner(const LocalMatrix<T>&, const SolveOptions&, \
                                                            const AmgHints<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
