#include "krylith/solvers/preconditioners/field_split.hpp"

#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/algebra/graph.hpp"
#include "krylith/base/algebra/index_lists.hpp"
#include "krylith/kernels/preconditioner.hpp"
#include "krylith/kernels/relaxation.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/multigrid/amg.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
struct Field {
  Index first, end;
  PartInverse<T> inverse;
  StoragePtr<T> earlier, later;  ///< Its couplings to the other fields, where the form uses them
};

template <class T>
Prepared<T> set_up(const LocalMatrix<T>& matrix, const Array<Index>& labels, FieldForm form,
                   const typename FieldSplit<T>::Factory& factory) {
  const BackendPtr backend = matrix.backend();
  const Index n = matrix.rows();
  require_size("fields", labels.size(), n);
  check_indices("fields", labels, most_unknowns_a_node);
  const Colouring groups = sort_by_colour(labels, most_unknowns_a_node);
  const LocalMatrix<T> a = permute(matrix, groups.order);

  std::vector<Field<T>> fields;
  for (Index f = 0; f < groups.colours(); ++f) {
    const Index first = groups.starts[f], end = groups.starts[f + 1];
    if (first == end) continue;
    const auto columns = [&](Index from, Index to) {
      return submatrix(a, first, from, end - first, to - from);
    };
    const auto invert = [&](const LocalMatrix<T>& block) {
      return factory ? factory(f, block) : std::make_shared<Amg<T>>(block);
    };
    fields.push_back({first, end, PartInverse<T>(columns(first, end), invert),
                      form != FieldForm::additive && first > 0 ? fast_product(columns(0, first)) : nullptr,
                      form == FieldForm::symmetric && end < n ? fast_product(columns(end, n)) : nullptr});
  }

  const Array<Index> order = groups.order, places = places_in_list("order", order, n, backend);
  const Array<T> residual(n, backend), solution(n, backend);
  Prepared<T> whole = made_of<T>([=](const T* x, const Epilogue<T>& out) {
    T *r = residual.data(), *y = solution.data();
    backend->run(n, GatherProduct<T>{order, x, {.y = r}});
    const auto relax = [&](const Field<T>& field, const Storage<T>* coupling, const T* known) {
      T* own = r + field.first;
      if (coupling) coupling->multiply(known, {.y = own, .alpha = Real<T>{-1}, .b = own});
      field.inverse.apply(own, {.y = y + field.first});
    };
    for (const Field<T>& field : fields) relax(field, field.earlier.get(), y);
    for (auto field = fields.rbegin(); field != fields.rend(); ++field)
      if (field->later) relax(*field, field->later.get(), y + field->end);
    backend->run(n, GatherProduct<T>{places, y, out});
  });
  for (const Field<T>& field : fields) field.inverse.add_traits_to(whole);
  return whole;
}

template <class T>
Array<Index> number_fields(const LocalMatrix<T>& a, const FieldLayout& layout) {
  if (layout.split > 0 && layout.split >= a.rows())
    fail("the second field cannot start at row {} of {}", layout.split, a.rows());
  Array<Index> labels(a.rows(), a.backend());
  const Index count = layout.count > 0 ? layout.count : a.analysis().block_size;
  a.backend()->run(a.rows(), NumberFields{count, layout.split, labels});
  return labels;
}

}  // namespace

template <class T>
FieldSplit<T>::FieldSplit(const LocalMatrix<T>& a, const FieldLayout& layout, FieldForm form, Factory inverse)
    : MatrixPreconditioner<T>("field-split", a, [=](const LocalMatrix<T>& matrix) {
        return set_up(matrix, number_fields(matrix, layout), form, inverse);
      }) {
  check_ranges(layout);
}

template <class T>
FieldSplit<T>::FieldSplit(const LocalMatrix<T>& a, const Array<Index>& fields, FieldForm form,
                          Factory inverse)
    : MatrixPreconditioner<T>("field-split", a,
                              [=, labels = fields.clone(a.backend())](const LocalMatrix<T>& matrix) {
                                return set_up(matrix, labels.on(matrix.backend()), form, inverse);
                              }) {}

#define INSTANTIATE(T) template struct FieldSplit<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
