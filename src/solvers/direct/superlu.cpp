#include "krylith/solvers/direct/superlu.hpp"

#include <slu_ddefs.h>
#include <slu_zdefs.h>

#include <numeric>

#include "krylith/kernels/scalar.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

template <class V>
constexpr Dtype_t data_type = is_complex<V> ? SLU_Z : SLU_D;

struct Statistics : SuperLUStat_t {
  Statistics() { StatInit(this); }
  Statistics(const Statistics&) = delete;
  ~Statistics() { StatFree(this); }
};

}  // namespace

// SuperLU takes columns, so it sees the transpose.
template <class V>
struct SuperLu<V>::Factors {
  Factors(const HostMatrix<V>& a, double shift) : n(a.rows()) {
    std::vector<int> offsets(a.offsets.begin(), a.offsets.end()), columns, tree(n);
    std::vector<V> values;
    for (Index i = 0; i < n; ++i) {
      // An uneven shift, which no structure of the matrix can cancel.
      const double added = shift * (1 + kernels::hash(i) * 0x1p-32);
      for (const auto& [j, value] : a.row(i))
        columns.push_back(j), values.push_back(j == i ? value + added : value);
    }
    NCformat store{offsets.back(), values.data(), columns.data(), offsets.data()};
    SuperMatrix matrix{SLU_NC, data_type<V>, SLU_GE, n, n, &store}, permuted{};

    superlu_options_t options;
    set_default_options(&options);
    options.ColPerm = MY_PERMC, options.SymmetricMode = YES, options.DiagPivotThresh = 0.01;
    std::iota(column_order.begin(), column_order.end(), 0);
    Statistics statistics;
    GlobalLU_t workspace;
    sp_preorder(&options, &matrix, column_order.data(), tree.data(), &permuted);
    (is_complex<V> ? zgstrf : dgstrf)(&options, &permuted, sp_ienv(2), sp_ienv(1), tree.data(), nullptr, 0,
                                      column_order.data(), row_order.data(), &lower, &upper, &workspace,
                                      &statistics, &zero_pivot);
    Destroy_CompCol_Permuted(&permuted);
    if (zero_pivot > n) fail<OutOfMemory>("the host has no memory for the direct solver's factors");
  }

  Factors(const Factors&) = delete;
  ~Factors() { Destroy_SuperNode_Matrix(&lower), Destroy_CompCol_Matrix(&upper); }

  int n, zero_pivot = 0;
  std::vector<int> row_order = std::vector<int>(n), column_order = row_order;
  SuperMatrix lower{}, upper{};
};

template <class V>
SuperLu<V>::SuperLu(const HostMatrix<V>& a) {
  // Even the least shift keeps a singular matrix's pivots from vanishing. Refinement makes up for it.
  for (double shift = 0x1p-50; a.rows() > 0 && (!factors_ || factors_->zero_pivot != 0); shift *= 1024) {
    factors_.reset();
    factors_ = std::make_unique<Factors>(a, shift);
  }
}

template <class V>
SuperLu<V>::~SuperLu() = default;

template <class V>
void SuperLu<V>::solve(V* b) const {
  if (!factors_) return;
  Factors& f = *factors_;
  DNformat store{f.n, b};
  SuperMatrix right_side{SLU_DN, data_type<V>, SLU_GE, f.n, 1, &store};
  Statistics statistics;
  int misuse = 0;
  (is_complex<V> ? zgstrs : dgstrs)(TRANS, &f.lower, &f.upper, f.column_order.data(), f.row_order.data(),
                                    &right_side, &statistics, &misuse);
}

template class SuperLu<double>;
template class SuperLu<std::complex<double>>;

}  // namespace krylith
