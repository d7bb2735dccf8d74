#pragma once

// The public interface. Any header that this one does not reach is internal.

#include "vnet/core/error.hpp"
#include "vnet/export/export.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/predictor.hpp"
#include "vnet/nn/activations.hpp"
#include "vnet/nn/affine.hpp"
#include "vnet/nn/array_layer.hpp"
#include "vnet/nn/dropout.hpp"
#include "vnet/nn/factory.hpp"
#include "vnet/nn/normalization.hpp"
#include "vnet/nn/sequential.hpp"
#include "vnet/run/train_model.hpp"
#include "vnet/train/trainer.hpp"
