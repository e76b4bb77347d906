// Gathers, scatters, permutations and transfers by a map.
#include <numeric>

#include "samples.hpp"

namespace krylith::testing {
namespace {

std::vector<Index> shuffled(Index n) {
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  Random random;
  for (Index i = n - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

}  // namespace

SCALAR_TEST_CASE("A permutation and its inverse undo each other", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  const std::vector<Index> order = shuffled(n);
  const IndexMap map(array_of(order), n);
  const Sample<TestType> x(n, 1);
  Numbers expected(n);
  for (Index i = 0; i < n; ++i) expected[order[i]] = x[i];
  LocalVector<TestType> y, back = full_of_nan<TestType>(n);
  permute(x.vector, map, y);
  CHECK_CLOSE(y, expected, 0);
  permute_back(y, map, back);
  CHECK_CLOSE(back, x.values, 0);
}

SCALAR_TEST_CASE("Gather and scatter skip the indices that have no target", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  std::vector<Index> targets = shuffled(2 * n);
  targets.resize(n);
  for (Index i = 3; i < n; i += 5) targets[i] = -1;
  const IndexMap map(array_of(targets), 2 * n);
  Sample<TestType> few(n, 1), many(2 * n, 2);
  auto gathered = full_of_nan<TestType>(n);
  gather(many.vector, map, gathered);
  CHECK_CLOSE(gathered, tabulate(n, [&](Count i) { return targets[i] < 0 ? 0 : many[targets[i]]; }), 0);
  scatter(few.vector, map, many.vector);
  for (Index i = 0; i < n; ++i) {
    if (targets[i] >= 0) many.values[targets[i]] = few[i];
  }
  CHECK_CLOSE(many.vector, many.values, 0);
}

SCALAR_TEST_CASE("Restriction sums groups of any size, and prolongation spreads them", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes)), groups = n / 4 + 2;
  const Sample<TestType> fine(tabulate(n, [](Count i) { return factor<TestType>(i % 7 + 1, i % 3); }));
  Random random;
  std::vector<Index> targets(n);
  Numbers sums(groups);
  for (Index i = 0; i < n; ++i) {  // The first group is huge, and the last is empty.
    targets[i] = i % 3 == 0 ? 0 : random.below(groups) - 1;
    if (targets[i] >= 0) sums[targets[i]] += fine[i];
  }
  const IndexMap map(array_of(targets), groups);
  auto coarse = full_of_nan<TestType>(groups), spread = full_of_nan<TestType>(n);
  restrict_by(fine.vector, map, coarse);
  CHECK_CLOSE(coarse, sums, 0);
  prolong_by(coarse, map, spread);
  CHECK_CLOSE(spread, tabulate(n, [&](Count i) { return targets[i] < 0 ? 0 : sums[targets[i]]; }), 0);
}

SCALAR_TEST_CASE("Restriction sums groups that are all small", "[vectors]") {
  constexpr Index groups = 1000, n = 8 * groups;
  const Sample<TestType> fine(tabulate(n, [](Count i) { return factor<TestType>(i % 7 + 1, i % 3); }));
  std::vector<Index> targets(n, -1);
  Numbers sums(groups);
  for (Index i = 0; i < n; ++i) {
    if (const Index group = i % groups; i / groups < group % 9) targets[i] = group, sums[group] += fine[i];
  }
  auto coarse = full_of_nan<TestType>(groups);
  restrict_by(fine.vector, IndexMap(array_of(targets), groups), coarse);
  CHECK_CLOSE(coarse, sums, 0);
}

TEST_CASE("A map that does not suit its use is refused, and the output stays as it was", "[vectors]") {
  CHECK_REFUSED(IndexMap(array_of<Index>({0, 3}), 3), "map[1] is 3");
  CHECK_REFUSED(IndexMap(array_of<Index>({-2}), 3), "map[0] is -2");
  CHECK_REFUSED(IndexMap(array_of<Index>({}), -1), "-1 targets");
  const IndexMap repeating(array_of<Index>({0, 2, 2}), 3), partial(array_of<Index>({0, -1, 2}), 3);
  auto x = vector_of<double>({1, 2, 3}), y = vector_of<double>({4, 5, 6});
  CHECK_REFUSED(scatter(x, repeating, y), "2 indices to one target");
  CHECK_REFUSED(permute(x, repeating, y), "2 indices to one target");
  CHECK_REFUSED(permute_back(x, partial, y), "reach 2 of 3");
  CHECK_REFUSED(gather(y, partial, y), "overlap");
  CHECK_REFUSED(restrict_by(x.segment(0, 2), partial, y), "has 2 rows, but the map needs 3");
  CHECK(numbers_of(y) == Numbers{4, 5, 6});
}

TEST_CASE("A map does not follow later edits of its indices", "[vectors]") {
  const Array<Index> targets = array_of<Index>({1, 0});
  const IndexMap map(targets, 2);
  targets.set(0, 1 << 30);
  LocalVector<double> y;
  gather(vector_of<double>({1, 2}), map, y);
  CHECK(numbers_of(y) == Numbers{2, 1});
}

}  // namespace krylith::testing
