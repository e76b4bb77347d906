// Products with several columns at once, by way of bundles: see kernels/columns/bundle.hpp.
#pragma once

#include <span>

#include "krylith/base/operator.hpp"
#include "krylith/kernels/columns/bundle.hpp"

namespace krylith {

template <class T>
using Columns = std::vector<kernels::Column<T>>;
/// No more columns than a bundle has.
template <class T>
using FewColumns = std::span<const kernels::Column<T>>;

/// The products y = alpha A x, or y += alpha A x.
template <class T>
Columns<T> products_of(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) {
  Columns<T> columns;
  for (Count j = 0; j < x.columns(); ++j) {
    T* column = y.data() + j * y.rows();
    columns.push_back({x.data() + j * x.rows(), {.y = column, .alpha = alpha, .b = add ? column : nullptr}});
  }
  return columns;
}

/// The quickest way to multiply by an operator that has been prepared, and that outlives the result.
template <class T>
MultiplyColumns<T> multiplier_of_columns(const Operator<T>& op, const Prepared<T>& prepared) {
  if (prepared.together) return prepared.together;
  return [&op, faster = prepared.faster](const Columns<T>& columns) {
    for (const auto& [x, out] : columns) faster ? faster(x, out) : op.multiply(x, out);
  };
}

/// Fills one bundle after another. Fewer columns than `fewest` are not worth one, and go alone.
template <class T>
MultiplyColumns<T> in_bundles(int fewest, Multiply<T> alone, std::function<void(FewColumns<T>)> bundled) {
  return [=](const Columns<T>& columns) {
    FewColumns<T> left = columns;
    while (std::ssize(left) >= fewest) {
      const std::size_t count = std::min<std::size_t>(left.size(), kernels::bundle_width<T>);
      bundled(left.first(count));
      left = left.subspan(count);
    }
    for (const auto& [x, out] : left) alone(x, out);
  };
}

template <class T, class P>
void enter_bundle(FewColumns<T> columns, kernels::In<T> scales, Real<T> factor, const Array<P>& bundle) {
  kernels::EnterBundle<T, P> kernel{{}, scales, factor, bundle};
  for (std::size_t c = 0; c < columns.size(); ++c) kernel.x[c] = columns[c].x;
  bundle.backend()->run(bundle.size() / kernels::bundle_width<T>, kernel);
}

template <class T, class P>
void leave_bundle(Backend& backend, Index rows, const P* bundle, kernels::In<T> scales, Real<T> factor,
                  FewColumns<T> columns) {
  kernels::LeaveBundle<T, P> kernel{bundle, scales, factor, static_cast<int>(columns.size()), columns[0].out};
  for (std::size_t c = 0; c < columns.size(); ++c) kernel.outs[c] = columns[c].out;
  backend.run(rows, kernel);
}

}  // namespace krylith
