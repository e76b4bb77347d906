#include "krylith/solvers/krylov/methods.hpp"

#include <algorithm>

#include "krylith/base/operands.hpp"
#include "krylith/base/sparse_product.hpp"
#include "krylith/kernels/krylov/basis.hpp"
#include "krylith/solvers/krylov/deflation.hpp"
#include "krylith/solvers/krylov/spectrum.hpp"

namespace krylith {
namespace {

/// |A z| / |z| for a random z, which is about the Frobenius norm over the root of the number of columns.
template <class T>
double typical_gain(const KrylovSystem<T>& system, Index cols) {
  const Array<T> z(cols, system.backend), product = system.vector();
  system.backend->run(cols, kernels::Scramble<T>{0, z});
  system.a(z.data(), {.y = product});
  return kernels::guarded_ratio(norm(product), norm(z));
}

template <class T>
Adjoint<T> adjoint_of(const Operator<T>& a, const KrylovSystem<T>& system, const IterationOptions& options,
                      std::shared_ptr<const Operator<T>> adjoint) {
  const auto* matrix = dynamic_cast<const LocalMatrix<T>*>(&a);
  if (!adjoint && !matrix) fail("LSQR needs the adjoint of an operator that is not a matrix");
  if (!adjoint) adjoint = transpose(*matrix, Transpose::conjugate).share();
  if (adjoint->rows() != a.cols() || adjoint->cols() != a.rows())
    fail("the adjoint is {} x {}, but the operator is {} x {}", adjoint->rows(), adjoint->cols(), a.rows(),
         a.cols());
  require_same_place("the adjoint", *adjoint->backend(), "the operator", *system.backend);
  const Prepared<T> prepared = adjoint->prepare(options.max_iterations);
  return {multiplier(adjoint, prepared), a.cols(),
          matrix ? matrix->frobenius_norm() : typical_gain(system, a.cols()) * std::sqrt(a.cols()),
          prepared.recordable};
}

template <class T>
CoarseSolve<T> deflation_of(const Operator<T>& a, const KrylovSystem<T>& system,
                            const IterationOptions& options, const LocalVector<T>& vectors) {
  if (vectors.size() > 0) return deflate_vectors(system, vectors);
  const auto* matrix = dynamic_cast<const LocalMatrix<T>*>(&a);
  if (!matrix) fail("deflated CG needs deflation vectors for an operator that is not a matrix");
  return deflate_subdomains(*matrix, options.subdomains);
}

template <class Make, class... Arguments>
auto with(Make make, Arguments... arguments) {
  return [=](const auto& system) { return make(system, arguments...); };
}

}  // namespace

template <class T>
MethodSetUp<T> set_up_method(Method method, const Operator<T>& a, const KrylovSystem<T>& system,
                             const IterationOptions& options, const MethodInputs<T>& inputs) {
  switch (method) {
    case Method::automatic: break;
    case Method::cg:
    case Method::fcg: return {make_cg<T>};
    case Method::pipelined_cg: return {make_pipelined_cg<T>};
    case Method::deflated_cg:
      return {with(make_deflated_cg<T>, deflation_of(a, system, options, inputs.deflation))};
    case Method::cr: return {make_cr<T>};
    case Method::minres: return {make_minres<T>};
    case Method::cocg: return {make_cocg<T>};
    case Method::bicgstab: return {make_bicgstab<T>};
    case Method::qmrcgstab: return {make_qmrcgstab<T>};
    case Method::bicgstab_l:
      return {with(make_bicgstab_l<T>, options.degree,
                   system.preconditioned() ? 1 : typical_gain(system, system.n))};
    case Method::idr: return {with(make_idr<T>, options.shadow_vectors)};
    case Method::gmres:
    case Method::fgmres:
      return {
          with(make_gmres<T>, std::clamp(system.n, 1, options.restart), options.compressed_basis == true)};
    case Method::richardson: return {with(make_richardson<T>, options.damping)};
    case Method::chebyshev: return {with(make_chebyshev<T>, spectrum_bounds(system, options))};
    case Method::lsqr: {
      const Adjoint<T> adjoint = adjoint_of(a, system, options, inputs.adjoint);
      return {with(make_lsqr<T>, adjoint, relative_tolerance<T>(options)), adjoint};
    }
  }
  fail("{} is not a solver", static_cast<int>(method));
}

#define INSTANTIATE(T)                                                                      \
  template MethodSetUp<T> set_up_method(Method, const Operator<T>&, const KrylovSystem<T>&, \
                                        const IterationOptions&, const MethodInputs<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
