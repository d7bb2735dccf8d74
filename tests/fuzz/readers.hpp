#pragma once

#include <string_view>

// Each takes any bytes as far through vnet as they go. Refusing them with an Error is fine; any
// other way out is a bug. They return whether the bytes were accepted.
namespace vnet::fuzz {

bool read_csv(std::string_view bytes);
bool read_jsonl(std::string_view bytes);
bool read_npy(std::string_view bytes);
bool read_zip(std::string_view bytes);
bool read_xlsx(std::string_view bytes);
bool read_idx(std::string_view bytes);
bool read_config(std::string_view bytes);
bool read_model(std::string_view bytes);

}  // namespace vnet::fuzz
