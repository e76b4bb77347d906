// A stiff reaction network in many cells, each with its own temperature and mixture. One linearly implicit
// Euler step of dc/dt = f(c) solves (I - h J) x = h f in every cell, and the Jacobians J share one pattern.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <krylith/base/dense/batched.hpp>
#include <krylith/solvers/many/batch.hpp>
#include <map>
#include <random>

namespace kinetics {

using namespace krylith;

struct Step {
  SparseBatch<double> a;
  LocalVector<double> b;
};

/// On the host.
inline Step implicit_step(Index cells, Index species = 50) {
  constexpr int radicals = 4;
  constexpr double h = 1e-5;
  std::mt19937 engine(1);
  const auto uniform = [&] { return engine() / 0x1p32; };
  const auto pick = [&](Index first, Index end) {
    return first + static_cast<Index>(uniform() * (end - first));
  };

  // A radical attacks a molecule, and leaves a related molecule and a radical.
  struct Reaction {
    std::array<Index, 4> species;  ///< Two reactants, then two products
    double rate, activation;
  };
  std::vector<Reaction> reactions;
  for (Index molecule = radicals; molecule < species; ++molecule) {
    for (int path = 0; path < 2; ++path) {
      const Index related = pick(std::max(molecule - 6, radicals), std::min(molecule + 7, species));
      reactions.push_back({{molecule, pick(0, radicals), related, pick(0, radicals)},
                           std::pow(10, 6 + 8 * uniform()),
                           12000 * uniform()});
    }
  }

  std::map<std::pair<Index, Index>, Index> places;
  for (Index i = 0; i < species; ++i) places[{i, i}];
  for (const Reaction& reaction : reactions)
    for (const Index i : reaction.species) places[{i, reaction.species[0]}], places[{i, reaction.species[1]}];
  std::vector<Index> offsets(species + 1), columns;
  for (auto& [entry, place] : places) {
    place = static_cast<Index>(columns.size());
    columns.push_back(entry.second), offsets[entry.first + 1] = place + 1;
  }

  std::vector<double> values(cells * columns.size()), rhs(Count{cells} * species), c(species);
  for (Count cell = 0; cell < cells; ++cell) {
    double *a = &values[cell * columns.size()], *b = &rhs[cell * species];
    const double temperature = 900 + 1500 * uniform();
    for (Index i = 0; i < species; ++i)
      a[places[{i, i}]] = 1, c[i] = std::pow(10, -2 * uniform() - (i < radicals ? 3 : 1));
    for (const auto& [which, rate, activation] : reactions) {
      const double k = h * rate * std::exp(-activation / temperature);
      for (int role = 0; role < 4; ++role) {
        const double signed_k = role < 2 ? -k : k;
        b[which[role]] += signed_k * c[which[0]] * c[which[1]];
        a[places[{which[role], which[0]}]] -= signed_k * c[which[1]];
        a[places[{which[role], which[1]}]] -= signed_k * c[which[0]];
      }
    }
  }
  return {{cells, species, std::move(offsets), std::move(columns), std::move(values)},
          LocalVector<double>(std::move(rhs))};
}

/// The same matrices with all their zeros, on the host.
inline Batch<double> dense_copy(const SparseBatch<double>& a) {
  const std::vector<Index> offsets = a.row_offsets.to_vector(), columns = a.columns.to_vector();
  const std::vector<double> values = a.values.to_vector();
  std::vector<double> dense(Count{a.count} * a.rows * a.rows);
  for (Count k = 0; k < a.count; ++k)
    for (Index i = 0; i < a.rows; ++i)
      for (Index p = offsets[i]; p < offsets[i + 1]; ++p)
        dense[(k * a.rows + i) * a.rows + columns[p]] = values[k * columns.size() + p];
  return {a.count, a.rows, a.rows, std::move(dense)};
}

}  // namespace kinetics
