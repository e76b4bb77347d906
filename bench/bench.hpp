// What every suite needs: the backend, the peers, and the ways to compare with them.
#pragma once

#include "bench/peers/peers.hpp"
#include "bench/report.hpp"

namespace krylith::bench {

struct Rival {
  std::string name;
  std::function<Sampler()> start;  ///< Returns null if it does not suit; throws if it fails, or is wrong.
};

struct Changed {
  LocalMatrix<double> a;
  double seconds;
};

class Bench {
 public:
  /// On the accelerator. Measures its copy bandwidth.
  Bench(Peers peers, int rounds, std::vector<std::string> methods = {});

  /// Whether this method was asked for. With none named, all are.
  [[nodiscard]] bool wants(const std::string& method) const;

  [[nodiscard]] const Peers& peers() const { return peers_; }
  [[nodiscard]] const Work& wait() const { return wait_; }
  /// Bytes read and written in a second.
  [[nodiscard]] double copy_bandwidth() const { return copy_bandwidth_; }

  /// Samples all sides in turn, round after round, and reports the fastest rival. One that fails gets a note.
  [[nodiscard]] Row compare(const Sampler& ours, Count bytes, const std::vector<Rival>& rivals = {}) const;

  /// Times y = A x, where `a` holds the problem's matrix in any format and precision.
  template <class T>
  [[nodiscard]] Row product(const Problem& problem, const LocalMatrix<T>& a,
                            const std::vector<Rival>& rivals = {}) const;
  /// The same beside the peer's routines for a's format, or else beside all that it has.
  [[nodiscard]] Row product_beside_peer(const Problem& problem, const LocalMatrix<double>& a,
                                        bool any_layout) const;

  /// Times `change` on fresh copies of the problem's matrix, and returns the last.
  [[nodiscard]] Changed time_on_copy(const Problem& problem,
                                     const std::function<void(LocalMatrix<double>&)>& change) const;

 private:
  Peers peers_;
  int rounds_;
  std::vector<std::string> methods_;
  Work wait_;
  double copy_bandwidth_ = 1;
};

}  // namespace krylith::bench
