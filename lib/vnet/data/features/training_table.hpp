#pragma once

#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/table/numbers.hpp"
