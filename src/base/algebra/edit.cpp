#include "krylith/base/algebra/edit.hpp"

#include <algorithm>
#include <bit>

#include "krylith/base/launch.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
struct Editor {
  Backend& backend;
  EntryEdit<T> edit;

  [[nodiscard]] EntryEdit<T> edit_for(bool padded) const {
    EntryEdit<T> result = edit;
    result.skips_zeros &= padded;
    return result;
  }
  template <class Slots>
  void run(const auto& a, const Array<T>& values, const Slots& slots, bool padded = false) const {
    backend.run(values.size(), EditSlots<T, Slots>{slots, a.rows, a.cols, values, edit_for(padded)});
  }

  void operator()(const Csr<T>& a) const {
    const int lanes =
        std::bit_floor<unsigned>(std::clamp<Count>(a.values.size() / 2 / (a.rows + Count{1}), 1, 32));
    backend.run(a.rows,
                EditRows<T>{lanes, {a.rows, view(a.row_offsets), a.columns}, a.values, edit_for(false)});
  }
  void operator()(const Dense<T>& a) const {
    run(a, a.values.slice(0, a.span()), DenseSlots{a.line_stride(), a.by_rows()});
  }
  void operator()(const Coo<T>& a) const { run(a, a.values, CooSlots{a.row_indices, a.columns}); }
  void operator()(const Ell<T>& a) const { run(a, a.values, ColumnMajorSlots{a.rows, a.columns}); }
  void operator()(const Hyb<T>& a) const { (*this)(a.ell), (*this)(a.coo); }
  void operator()(const Dia<T>& a) const { run(a, a.values, ColumnMajorSlots{a.rows, {}, a.offsets}, true); }
  void operator()(const Bcsr<T>& a) const {
    const Array<Index> block_rows(a.columns.size(), a.columns.backend());
    backend.run(a.row_offsets.size() - 1, RowOfEachEntry{4, view(a.row_offsets), block_rows});
    run(a, a.values, BcsrSlots{a.block_size, {block_rows, a.columns}}, true);
  }
  void operator()(const Mcsr<T>& a) const {
    (*this)(a.off_diagonal());
    run(a, a.diagonal, ColumnMajorSlots{a.rows}, true);
  }
};

}  // namespace

template <class T>
void visit_entries(const LocalMatrix<T>& a, const EntryEdit<T>& edit) {
  std::visit(Editor<T>{*a.backend(), edit}, a.arrays());
}

#define INSTANTIATE(T) template void visit_entries(const LocalMatrix<T>&, const EntryEdit<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
