#include "bench/targets.hpp"

#include <algorithm>
#include <array>

namespace krylith::bench {
namespace {

using ByTask = std::array<std::optional<double>, 3>;

struct Line {
  std::string_view system, size;
  ByTask h100_microseconds, gpu_ratio, host_ratio;
};

// Each triple is {spmv, iteration, solve}. The times are the best of hypre 3.1, AmgX 2.5, Ginkgo 1.12,
// AMGCL 1.4, and cuSPARSE with cuBLAS 13.0, each in the best of several configurations, on an H100 80GB HBM3.
// clang-format off
constexpr Line lines[] = {
    {"poisson",       "small",  {4.2, 87, 11900},      {1.0, 4.0, 3.0},  {1.5, 2.0, 2.5}},
    {"poisson",       "medium", {34.6, 159, 48000},    {1.7, 2.0, 2.0},  {1.5, 2.0, 2.5}},
    {"poisson",       "large",  {597, 1583, 384000},   {1.7, 2.0, 2.0},  {}},
    {"reservoir",     "small",  {4.2, 86, 14800},      {1.0, 4.0, 3.0},  {1.5, 2.0, 2.0}},
    {"reservoir",     "medium", {34.6, 161, 58500},    {1.7, 2.0, 2.0},  {1.5, 2.0, 2.0}},
    {"reservoir",     "large",  {290, 809, 225500},    {1.7, 2.0, 2.0},  {}},
    {"heat",          "small",  {6.4, 87, 15600},      {1.0, 4.0, 3.0},  {1.0, 1.5, 2.0}},
    {"heat",          "medium", {82, 197, 56500},      {1.2, 2.0, 2.0},  {1.0, 1.5, 2.0}},
    {"heat",          "large",  {690, 1129, 260000},   {1.2, 1.5, 2.0},  {}},
    {"elasticity",    "small",  {7.5, 87, 30000},      {1.0, 4.0, 3.0},  {1.0, 1.5, 2.5}},
    {"elasticity",    "medium", {139, 249, 125000},    {1.3, 2.0, 2.0},  {1.0, 1.5, 2.5}},
    {"elasticity",    "large",  {684, 891, 373000},    {1.3, 1.5, 2.0},  {}},
    {"convection",    "small",  {4.2, 140, 19700},     {1.0, 4.0, 3.0},  {1.5, 2.0, 2.0}},
    {"convection",    "medium", {34.6, 377, 98100},    {1.3, 2.0, 2.0},  {1.5, 2.0, 2.0}},
    {"convection",    "large",  {290, 2138, 376500},   {1.3, 2.0, 2.0},  {}},
    {"graph",         "small",  {11.3, 87, 7000},      {1.0, 4.0, 3.0},  {1.0, 1.1, 1.25}},
    {"graph",         "medium", {164, 273, 6200},      {1.2, 1.4, 1.25}, {1.0, 1.1, 1.25}},
    {"graph",         "large",  {829, 1087, 23300},    {1.2, 1.4, 1.25}, {}},
};
// clang-format on

/// The extra systems have no recorded times, and are held to a fifth less than the standard ones.
constexpr double extra_solve_ratio = 1.6;
/// For those that need more than a plain multigrid solve.
constexpr double awkward_solve_ratio = 1.5;
constexpr std::array<std::string_view, 4> awkward_systems = {"stokes", "anisotropic", "heat-penalty",
                                                             "reservoir-sealed"};

/// At medium size: about what the leanest fast peer needs.
constexpr std::pair<std::string_view, double> resident_megabytes[] = {
    {"poisson", 370},    {"reservoir", 420},  {"heat", 520},
    {"elasticity", 880}, {"convection", 380}, {"graph", 450}};

}  // namespace

Target target_for(Task task, std::string_view system, std::string_view size, const Backend& backend) {
  const int column = static_cast<int>(task);
  for (const Line& line : lines) {
    if (line.system != system || line.size != size) continue;
    if (backend.is_host()) return {line.host_ratio[column]};
    if (backend.info().description.find("H100 80GB") == std::string::npos) return {line.gpu_ratio[column]};
    return {line.gpu_ratio[column], line.h100_microseconds[column].value() * 1e-6};
  }
  if (task == Task::solve && backend.is_host() && (size == "small" || size == "medium"))
    return {std::ranges::count(awkward_systems, system) > 0 ? awkward_solve_ratio : extra_solve_ratio};
  return {};
}

std::optional<double> resident_bytes(std::string_view system, std::string_view size) {
  for (const auto& [name, most] : resident_megabytes)
    if (name == system && size == "medium") return most * megabyte;
  return {};
}

}  // namespace krylith::bench
