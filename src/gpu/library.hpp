// NVIDIA's libraries are loaded on first use: each takes longer to load than most solves take.
#pragma once

#include <dlfcn.h>

#include <string>

#include "krylith/utils/fail.hpp"

namespace krylith::gpu {

class Library {
 public:
  /// `out_of_memory` is the status by which its functions say so. Zero is success in all of them.
  Library(const std::string& file, int out_of_memory)
      : handle_(dlopen(file.c_str(), RTLD_LAZY)), out_of_memory_(out_of_memory) {
    if (handle_ == nullptr) fail<BackendError>("this dense operation needs {}: {}", file, dlerror());
  }

  template <class Signature>
  class Function;

  /// Throws when it fails.
  template <class Status, class... Parameters>
  class Function<Status(Parameters...)> {
   public:
    Function(const Library& library, std::string name)
        : address_(reinterpret_cast<Status (*)(Parameters...)>(dlsym(library.handle_, name.c_str()))),
          name_(std::move(name)),
          out_of_memory_(library.out_of_memory_) {
      if (address_ == nullptr) fail<BackendError>("the installed CUDA libraries have no function {}", name_);
    }

    void operator()(Parameters... arguments) const {
      const int status = address_(arguments...);
      if (status == out_of_memory_) fail<OutOfMemory>("{} ran out of GPU memory", name_);
      if (status != 0) fail<BackendError>("{} failed with status {}", name_, status);
    }

   private:
    Status (*address_)(Parameters...);
    std::string name_;
    int out_of_memory_;
  };

 private:
  void* handle_;
  int out_of_memory_;
};

}  // namespace krylith::gpu
