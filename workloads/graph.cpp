// The shifted Laplacian of a random graph whose degrees follow a power law.
#include <atomic>

#include "workloads/assemble.hpp"
#include "workloads/generators.hpp"

namespace krylith::workloads {
namespace {

struct Link {
  Index neighbour, edge;
};

/// Calls visit(vertex, link) for both ends of every edge, from many threads.
void for_each_link(Index n, Random random, const auto& visit) {
#pragma omp parallel for
  for (Index edge = 0; edge < 8 * n; ++edge) {
    const auto hub = static_cast<Count>(n * std::pow(random(edge, Stream::edge_hub), 2.5));
    const auto u = static_cast<Index>(hub * 1000003 % n),
               v = static_cast<Index>(n * random(edge, Stream::edge_leaf));
    if (u == v) continue;
    visit(u, Link{v, edge});
    visit(v, Link{u, edge});
  }
}

}  // namespace

System graph(Index m, Random random) {
  const Index n = m * m * m;
  // A counting sort by vertex. Each cursor runs back from the end of its vertex's links to their start.
  std::vector<Index> cursor(n + 1);
  for_each_link(n, random, [&](Index vertex, Link) { ++std::atomic_ref(cursor[vertex]); });
  std::partial_sum(cursor.begin(), cursor.end(), cursor.begin());
  const auto links = std::make_unique_for_overwrite<Link[]>(cursor.back());
  for_each_link(n, random, [&](Index vertex, Link link) { links[--std::atomic_ref(cursor[vertex])] = link; });

  return assemble(n, 1, random, [&](Index i, Row* row) {
    const auto weight = [&](Link link) { return 0.5 + random(link.edge, Stream::edge_weight); };
    const std::span own(links.get() + cursor[i], links.get() + cursor[i + 1]);
    std::ranges::sort(own, {}, &Link::edge);  // The sum must not depend on which thread came first.
    double degree = 0.01;
    for (const Link link : own) degree += weight(link);
    std::ranges::sort(own, {}, [](Link link) { return std::pair(link.neighbour, link.edge); });
    for (const Link link : own) row->add(link.neighbour, -weight(link));
    row->add(i, degree);
  });
}

}  // namespace krylith::workloads
