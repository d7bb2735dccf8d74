#pragma once

// The public interface. Any header that this one does not reach is internal.

#include "vnet/core/error.hpp"
#include "vnet/engine/nn/activations.hpp"
#include "vnet/engine/nn/affine.hpp"
#include "vnet/engine/nn/array_layer.hpp"
#include "vnet/engine/nn/dropout.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/normalization.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/engine/train/trainer.hpp"
#include "vnet/fit/train_model.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/export/export.hpp"
#include "vnet/use/predictor.hpp"
