// Cai and Sarkis, "A restricted additive Schwarz preconditioner for general sparse linear systems", SIAM J.
// Sci. Comput. 21 (1999).
#include "krylith/solvers/preconditioners/schwarz.hpp"

#include "krylith/base/algebra/arithmetic.hpp"
#include "krylith/base/sparse_product.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/kernels/preconditioner.hpp"
#include "krylith/kernels/relaxation.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/preconditioners/ilu.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {

using namespace kernels;

namespace {

Array<Index> even_ranges(Index rows, Index asked, const BackendPtr& backend) {
  const Index count = std::clamp(asked > 0 ? asked : std::max(rows / 32768, 2), 1, std::max(rows, 1));
  std::vector<Index> starts;
  for (Index s = 0; s <= count; ++s) starts.push_back(s * (rows / count) + std::min(s, rows % count));
  return Array<Index>(std::move(starts)).on(backend);
}

/// A row for each subdomain. It works on the transpose, since a GPU wants many short rows and not a few long
/// ones.
template <class T>
Pattern grow(const LocalMatrix<T>& a, const Array<Index>& owned, int layers) {
  const auto count = static_cast<Index>(owned.size() - 1);
  Pattern ranges = Pattern::trusted(count, a.rows(), owned, progression(a.rows(), a.backend()));
  if (layers == 0) return ranges;
  const LocalMatrix<T> readers = transpose(a);
  LocalMatrix<T> member_of = picker<T>(ranges.row_of_each_entry(), count);
  for (int layer = 0; layer < layers; ++layer) member_of = add(1, member_of, 0, readers * member_of);
  return TransposedPattern(member_of.checked_csr());
}

template <class T>
Prepared<T> set_up(const LocalMatrix<T>& matrix, const SubdomainOptions& options,
                   const InverseFactory<T>& local, bool restricted) {
  const BackendPtr backend = matrix.backend();
  const Index n = matrix.rows();
  const Array<Index> owned = even_ranges(n, options.subdomains, backend);
  const Pattern members = grow(matrix, owned, options.overlap);
  if (members.entries() > max_index)
    fail("the subdomains have {} rows in all; reduce their overlap", members.entries());
  const auto size = static_cast<Index>(members.entries());
  const Subdomains subdomains{members.view(), owned};
  const Array<Index> places(n, backend), subdomain_of = members.row_of_each_entry(),
                                         unknowns = members.columns;
  backend->run(n, PlaceOwnedRows{subdomains, places});
  const CheckedCsr<T> a = matrix.checked_csr();
  const PartInverse<T> inverse(
      LocalMatrix<T>(extract_csr(SubdomainBlocks<T>{a.layout(), subdomains, subdomain_of, places}, size, size,
                                 size * a.longest_row, backend)),
      local);
  const StoragePtr<T> sum =
      restricted ? nullptr : make_csr_storage(transpose(picker<T>(unknowns, n)).checked_csr());
  const Array<T> r(size, backend), y(size, backend);
  const auto apply = [=](const T* x, const Epilogue<T>& out) {
    backend->run(size, GatherProduct<T>{unknowns, x, {.y = r}});
    inverse.apply(r.data(), {.y = y});
    sum ? sum->multiply(y.data(), out) : backend->run(n, GatherProduct<T>{places, y, out});
  };
  return made_of<T>(apply, inverse);
}

}  // namespace

template <class T>
Schwarz<T>::Schwarz(const LocalMatrix<T>& a, const SubdomainOptions& options, InverseFactory<T> local)
    : MatrixPreconditioner<T>("schwarz", a, [=](const LocalMatrix<T>& matrix) {
        return set_up(matrix, options, or_default<Ilu<T>>(local), false);
      }) {
  check_ranges(options);
}

template <class T>
RestrictedSchwarz<T>::RestrictedSchwarz(const LocalMatrix<T>& a, const SubdomainOptions& options,
                                        InverseFactory<T> local)
    : MatrixPreconditioner<T>("ras", a, [=](const LocalMatrix<T>& matrix) {
        return set_up(matrix, options, or_default<Ilu<T>>(local), true);
      }) {
  check_ranges(options);
}

#define INSTANTIATE(T)        \
  template struct Schwarz<T>; \
  template struct RestrictedSchwarz<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
