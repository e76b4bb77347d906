// Benzi, Golub and Liesen, "Numerical solution of saddle point problems", Acta Numerica 14 (2005), 10.1.
#include "krylith/solvers/preconditioners/schur.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/base/storage/survey.hpp"
#include "krylith/kernels/preconditioner.hpp"
#include "krylith/solvers/multigrid/amg.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class SchurBlocks {
 public:
  using Factory = typename Schur<T>::Factory;

  SchurBlocks(const LocalMatrix<T>& matrix, SchurForm form, const Factory& primary, const Factory& complement)
      : backend_(matrix.backend()), n_(matrix.rows()) {
    const CheckedCsr<T> a = matrix.checked_csr();
    const Array<T> diagonal = a.diagonal();
    split(matrix, diagonal);
    const auto part = [&](Index first_row, Index first, Index end) {
      return Submatrix<T>{a.layout(), order_.data() + first_row, places_, first, end};
    };
    const auto extract = [&](const auto& layout, Index rows, Index cols) {
      return CheckedCsr<T>(extract_csr(layout, rows, cols, a.entries() + n_, backend_));
    };
    const Index constraints = n_ - split_;
    primary_ = invert(extract(part(0, 0, split_), split_, split_), primary);
    if (form == SchurForm::triangular)
      coupling_ = make_fast_layout(extract(part(0, split_, n_), split_, constraints));

    Eliminator<T> eliminator{part(0, split_, n_), 1000 + static_cast<Count>(std::sqrt(a.entries()))};
    eliminator.coupling.divisors = diagonal;
    const Submatrix<T> rows{a.layout(), order_.data() + split_, {}, 0, n_};
    const Blocks<T> product =
        Blocks<T>(extract(rows, constraints, n_)).times(Blocks<T>(extract(eliminator, n_, constraints)));
    complement_ = invert(product.to_csr(), complement);
  }

  [[nodiscard]] Prepared<T> traits() const {
    return {.recordable = primary_.traits.recordable && complement_.traits.recordable,
            .varies = primary_.traits.varies || complement_.traits.varies,
            .iterations = 60};
  }

  void multiply(const T* x, const Epilogue<T>& out) const {
    T *r = r_.data(), *y = y_.data();
    backend_->run(n_, GatherProduct<T>{order_, x, {.y = r}});
    // The complement has the opposite sign to A, so the definite form negates it.
    complement_.apply(r + split_, {.y = y + split_, .alpha = Real<T>(coupling_ ? 1 : -1)});
    if (coupling_) coupling_->multiply(y + split_, {.y = r, .alpha = Real<T>{-1}, .b = r});
    primary_.apply(r, {.y = y});
    backend_->run(n_, GatherProduct<T>{places_, y, out});
  }

 private:
  struct Inverse {
    std::shared_ptr<const Operator<T>> m;
    Prepared<T> traits{.recordable = true};

    void apply(const T* x, const Epilogue<T>& out) const {
      if (m) traits.faster ? traits.faster(x, out) : m->multiply(x, out);
    }
  };

  void split(const LocalMatrix<T>& a, const Array<T>& diagonal) {
    const Analysis analysis = a.analysis();
    const Real<T> sign = analysis.positive_diagonals >= analysis.negative_diagonals ? 1 : -1;
    const Array<Index> flags(n_, backend_);
    backend_->run(n_, FlagConstraints<T>{diagonal, a.survey()->kinds, sign, flags});
    const auto [before, flagged] = scan(flags, n_);
    split_ = n_ - flagged;
    backend_->run(n_, SplitUnknowns{flags, view(before), split_, places_, order_});
  }

  Inverse invert(const CheckedCsr<T>& block, const Factory& factory) const {
    if (block.rows == 0) return {};
    const auto m = factory(LocalMatrix<T>(block.arrays()));
    if (!m || m->rows() != block.rows || m->cols() != block.rows)
      fail("the inverse for a block of {} rows has another size", block.rows);
    require_same_place("the inverse of a block", *m->backend(), "the matrix", *backend_);
    return {m, m->prepare(100)};
  }

  BackendPtr backend_;
  Index n_, split_ = 0;
  Array<Index> places_{n_, backend_}, order_{n_, backend_};
  Array<T> r_{n_, backend_}, y_{n_, backend_};
  Inverse primary_, complement_;
  StoragePtr<T> coupling_;
};

template <class Default, class Factory>
Factory or_default(Factory factory) {
  return factory ? factory : [](const auto& block) { return std::make_shared<Default>(block); };
}

}  // namespace

template <class T>
Schur<T>::Schur(const LocalMatrix<T>& a, SchurForm form, Factory primary, Factory complement)
    : MatrixPreconditioner<T>("schur", a, [=](const LocalMatrix<T>& matrix) {
        const auto blocks = std::make_shared<SchurBlocks<T>>(matrix, form, or_default<Amg<T>>(primary),
                                                             or_default<Jacobi<T>>(complement));
        Prepared<T> prepared = blocks->traits();
        prepared.faster = [blocks](const T* x, const Epilogue<T>& out) { blocks->multiply(x, out); };
        return prepared;
      }) {}

#define INSTANTIATE(T) template struct Schur<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
