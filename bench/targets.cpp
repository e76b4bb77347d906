#include "bench/targets.hpp"

#include <array>

namespace krylith::bench {
namespace {

using ByTask = std::array<std::optional<double>, 2>;

struct Line {
  std::string_view system, size;
  ByTask h100_microseconds, gpu_ratio, host_ratio;
};

// Each pair is {spmv, iteration}. The times are the best of hypre 3.1, AmgX 2.5, Ginkgo 1.12, AMGCL 1.4, and
// cuSPARSE with cuBLAS 13.0, each in the best of several configurations, on an H100 80GB HBM3.
// clang-format off
constexpr Line lines[] = {
    {"poisson",    "small",  {4.2, 87},    {1.0, 4.0}, {1.5, 2.0}},
    {"poisson",    "medium", {34.6, 159},  {1.7, 2.0}, {1.5, 2.0}},
    {"poisson",    "large",  {597, 1583},  {1.7, 2.0}, {}},
    {"reservoir",  "small",  {4.2, 86},    {1.0, 4.0}, {1.5, 2.0}},
    {"reservoir",  "medium", {34.6, 161},  {1.7, 2.0}, {1.5, 2.0}},
    {"reservoir",  "large",  {290, 809},   {1.7, 2.0}, {}},
    {"heat",       "small",  {6.4, 87},    {1.0, 4.0}, {1.0, 1.5}},
    {"heat",       "medium", {82, 197},    {1.2, 2.0}, {1.0, 1.5}},
    {"heat",       "large",  {690, 1129},  {1.2, 1.5}, {}},
    {"elasticity", "small",  {7.5, 87},    {1.0, 4.0}, {1.0, 1.5}},
    {"elasticity", "medium", {139, 249},   {1.3, 2.0}, {1.0, 1.5}},
    {"elasticity", "large",  {684, 891},   {1.3, 1.5}, {}},
    {"convection", "small",  {4.2, 140},   {1.0, 4.0}, {1.5, 2.0}},
    {"convection", "medium", {34.6, 377},  {1.3, 2.0}, {1.5, 2.0}},
    {"convection", "large",  {290, 2138},  {1.3, 2.0}, {}},
    {"graph",      "small",  {11.3, 87},   {1.0, 4.0}, {1.0, 1.1}},
    {"graph",      "medium", {164, 273},   {1.2, 1.4}, {1.0, 1.1}},
    {"graph",      "large",  {829, 1087},  {1.2, 1.4}, {}},
};
// clang-format on

}  // namespace

Target target_for(Task task, std::string_view system, std::string_view size, const Backend& backend) {
  const int column = static_cast<int>(task);
  for (const Line& line : lines) {
    if (line.system != system || line.size != size) continue;
    if (backend.is_host()) return {line.host_ratio[column]};
    if (backend.info().description.find("H100 80GB") == std::string::npos) return {line.gpu_ratio[column]};
    return {line.gpu_ratio[column], line.h100_microseconds[column].value() * 1e-6};
  }
  return {};
}

}  // namespace krylith::bench
