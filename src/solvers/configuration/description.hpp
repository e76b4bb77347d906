// The one list of options, from which they are read, written and checked. Private.
#pragma once

#include "krylith/solvers/automatic/options.hpp"
#include "krylith/solvers/krylov/description.hpp"

namespace krylith {

constexpr auto describe(const SmootherOptions& /*kind*/) {
  using O = SmootherOptions;
  return std::tuple(Option("kind", &O::kind, {.choices = smoother_names}),
                    Option("sweeps", &O::sweeps, {1, 16}));
}

inline constexpr int most_unknowns_a_node = 32;

constexpr auto describe(const AmgOptions& /*kind*/) {
  using O = AmgOptions;
  return std::tuple(Option("coarsening", &O::coarsening, {.choices = coarsening_names}),
                    Option("cycle", &O::cycle, {.choices = cycle_names}), Option("smoother", &O::smoother),
                    Option("strength_threshold", &O::strength_threshold, {0, 1}),
                    Option("aggressive_levels", &O::aggressive_levels, {0, 100}),
                    Option("max_interpolation", &O::max_interpolation, {0, 100}),
                    Option("block_size", &O::block_size, {0, most_unknowns_a_node}),
                    // A larger dense inverse costs more than the rest of a set-up is likely to.
                    Option("coarsest_rows", &O::coarsest_rows, {0, 4096}),
                    Option("max_levels", &O::max_levels, {1, 100}),
                    Option("reduced_precision", &O::reduced_precision));
}

constexpr auto describe(const PolynomialOptions& /*kind*/) {
  using O = PolynomialOptions;
  return std::tuple(Option("sweeps", &O::sweeps, {1, 16}),
                    Option("reduced_precision", &O::reduced_precision));
}

constexpr auto describe(const IlutOptions& /*kind*/) {
  using O = IlutOptions;
  return std::tuple(Option("drop_tolerance", &O::drop_tolerance, {0, 1}),
                    Option("max_fill", &O::max_fill, {1, 1000}), Option("reorder", &O::reorder),
                    Option("pivot", &O::pivot));
}

constexpr auto describe(const SchurOptions& /*kind*/) {
  using O = SchurOptions;
  return std::tuple(Option("form", &O::form, {.choices = schur_form_names}), Option("primary", &O::primary),
                    Option("complement", &O::complement), Option("split", &O::split, {0, max_index}));
}

constexpr auto describe(const BlockJacobiOptions& /*kind*/) {
  using O = BlockJacobiOptions;
  return std::tuple(Option("block_size", &O::block_size, {0, most_unknowns_a_node}));
}

constexpr auto describe(const RelaxationOptions& /*kind*/) {
  using O = RelaxationOptions;
  return std::tuple(Option("omega", &O::omega, {0.001, 1.999}));
}

constexpr auto describe(const IluOptions& /*kind*/) {
  using O = IluOptions;
  return std::tuple(Option("levels", &O::levels, {0, 16}),
                    Option("factor_sweeps", &O::factor_sweeps, {0, 1000}),
                    Option("solve_sweeps", &O::solve_sweeps, {1, 1000}));
}

constexpr auto describe(const ApproximateInverseOptions& /*kind*/) {
  using O = ApproximateInverseOptions;
  return std::tuple(Option("power", &O::power, {1, 4}), Option("longest_row", &O::longest_row, {1, 256}));
}

constexpr auto describe(const SubdomainOptions& /*kind*/) {
  using O = SubdomainOptions;
  return std::tuple(Option("subdomains", &O::subdomains, {0, max_index}),
                    Option("overlap", &O::overlap, {0, 100}));
}

constexpr auto describe(const EliminationOptions& /*kind*/) {
  using O = EliminationOptions;
  return std::tuple(Option("levels", &O::levels, {1, 32}),
                    Option("drop_tolerance", &O::drop_tolerance, {0, 1}));
}

constexpr auto describe(const FieldLayout& /*kind*/) {
  using O = FieldLayout;
  return std::tuple(Option("count", &O::count, {0, most_unknowns_a_node}),
                    Option("split", &O::split, {0, max_index}));
}

constexpr auto describe(const FieldSplitOptions& /*kind*/) {
  using O = FieldSplitOptions;
  return std::tuple(Option("form", &O::form, {.choices = field_form_names}), Option("layout", &O::layout),
                    Option("first", &O::first), Option("others", &O::others));
}

constexpr auto describe(const CellLayout& /*kind*/) {
  using O = CellLayout;
  return std::tuple(Option("block_size", &O::block_size, {0, most_unknowns_a_node}),
                    Option("pressure", &O::pressure, {0, most_unknowns_a_node - 1}));
}

constexpr auto describe(const CprOptions& /*kind*/) {
  using O = CprOptions;
  return std::tuple(Option("cells", &O::cells), Option("pressure", &O::pressure), Option("whole", &O::whole));
}

constexpr auto describe(const VariableOptions& /*kind*/) {
  using O = VariableOptions;
  return std::tuple(Option("first", &O::first), Option("second", &O::second));
}

constexpr auto describe(const DirectOptions& /*kind*/) {
  using O = DirectOptions;
  return std::tuple(Option("allowed", &O::allowed), Option("max_bytes", &O::max_bytes));
}

constexpr auto describe(const SolveOptions& /*kind*/) {
  using O = SolveOptions;
  return std::tuple(
      Option("solver", &O::solver, {.choices = method_names, .always_written = true}),
      Option("preconditioner", &O::preconditioner, {.choices = preconditioner_names, .always_written = true}),
      Option("iteration", &O::iteration), Option("amg", &O::amg), Option("polynomial", &O::polynomial),
      Option("ilut", &O::ilut), Option("schur", &O::schur), Option("direct", &O::direct),
      Option("block_jacobi", &O::block_jacobi), Option("relaxation", &O::relaxation), Option("ilu", &O::ilu),
      Option("approximate_inverse", &O::approximate_inverse), Option("schwarz", &O::schwarz),
      Option("multi_elimination", &O::multi_elimination), Option("field_split", &O::field_split),
      Option("cpr", &O::cpr), Option("variable", &O::variable), Option("inner", &O::inner),
      Option("smoother", &O::smoother),
      // A configuration from a stranger must not decide where files are written.
      Option("save_failures", &O::save_failures, {.in_files = false}));
}

template <class Options>
concept OptionGroup = requires(const Options& options) {
  describe(options);
};

template <class Value>
inline constexpr bool is_optional = false;
template <class Value>
inline constexpr bool is_optional<std::optional<Value>> = true;

/// Calls visit(option, value) for each member.
template <class Options, class Visit>
void for_each_option(Options& options, const Visit& visit) {
  std::apply([&](const auto&... option) { (visit(option, options.*option.member), ...); }, describe(options));
}

/// Throws InvalidArgument, naming the first option that is out of range.
template <OptionGroup Options>
void check_ranges(const Options& options);

}  // namespace krylith
