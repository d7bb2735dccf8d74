#include "vnet/engine/cluster/ranks.hpp"

#include <algorithm>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/module.hpp"
#include "vnet/engine/cluster/mpi/entry.hpp"

namespace vnet {
namespace {

bool is_switched_off() { return environment_variable("VNET_MPI") == "off"; }

bool is_one_of_several() {
  return !is_switched_off() &&
         std::ranges::any_of(
             std::initializer_list{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
             [](const char* name) {
               const std::string_view size = environment_variable(name);
               return !size.empty() && size != "1";
             });
}

}  // namespace

bool Ranks::any(bool own) {
  return size() == 1 ? own : std::ranges::count(gather(own ? "1" : ""), "1") > 0;
}

void Ranks::sum(std::span<double> values) {
  if (size() == 1) return;
  const std::vector<double> all = concatenate<double>(values);
  std::ranges::fill(values, 0);
  for (std::size_t i = 0; i < all.size(); ++i) values[i % values.size()] += all[i];
}

Ranks& alone() {
  static Ranks one;
  return one;
}

bool is_a_later_rank() {
  return !is_switched_off() &&
         std::ranges::any_of(std::initializer_list{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"},
                             [](const char* name) {
                               const std::string_view rank = environment_variable(name);
                               return !rank.empty() && rank != "0";
                             });
}

std::unique_ptr<Ranks> join_ranks() {
  if (!is_one_of_several()) return std::make_unique<Ranks>();
  const auto join = load_module_function<decltype(vnet_join_mpi)>("mpi", "vnet_join_mpi");
  std::unique_ptr<Ranks> ranks(join());
  if (ranks->size() > 1) return ranks;
  throw Error(Failure::resources, "this is one of several processes, but MPI finds no other",
              "start them with Open MPI's mpirun, or with srun --mpi=pmix; with VNET_MPI=off each "
              "works alone");
}

}  // namespace vnet
