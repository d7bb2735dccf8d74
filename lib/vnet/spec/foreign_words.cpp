#include "vnet/spec/foreign_words.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <sstream>
#include <string_view>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

// Blanks separate the words of a list.
struct ForeignWord {
  std::string_view theirs;
  std::string_view ours;
  std::string_view advice{};
};

constexpr std::array foreign_layer_keys{
    ForeignWord{"units neurons n_units num_units nodes size width output_dim output_size "
                "out_dim out outputs n_outputs hidden_size n_neurons out_features",
                "n_neurons out_features"},
    ForeignWord{"input_dim input_size in_dim in inputs n_inputs in_features",
                "n_inputs in_features"},
    ForeignWord{"p prob probability drop_rate dropout_rate dropout", "rate",
                "put a layer of the type Dropout after this one"},
    ForeignWord{"eps", "epsilon"},
    ForeignWord{"negative_slope slope omega w0", "alpha"},
    ForeignWord{"kernel_initializer initializer weight_init", "init",
                "leave it out, or use a DenseLayer, which has init"},
    ForeignWord{"bias_initializer", "bias_init"},
    ForeignWord{"use_bias bias", "bias",
                "leave it out; for a layer without biases, use a Linear with bias set to false"},
    ForeignWord{"requires_grad", "trainable"},
    ForeignWord{"input_shape shape num_features normalized_shape dim axis inplace affine", "",
                "leave it out, since vnet works that out"},
    ForeignWord{"kernel_regularizer bias_regularizer regularizer l2 weight_decay", "",
                "leave it out, and set optimizer.weight_decay"},
};

constexpr std::array foreign_keys{
    ForeignWord{"lr learning_rate_init base_lr max_lr initial_learning_rate", "learning_rate"},
    ForeignWord{"max_iter n_epochs num_epochs max_epochs nb_epoch epoch n_iter", "epochs"},
    ForeignWord{"batch bs", "batch_size"},
    ForeignWord{"random_state random_seed manual_seed", "seed"},
    ForeignWord{"solver optimiser optim opt", "optimizer"},
    ForeignWord{"criterion loss_fn loss_function objective", "loss"},
    ForeignWord{"scheduler lr_scheduler lr_schedule", "schedule"},
    ForeignWord{"training trainer fit", "train"},
    ForeignWord{"dataset", "data"},
    ForeignWord{"model network net architecture", "layers"},
    ForeignWord{"hidden_layer_sizes hidden_sizes hidden_dims hidden_units hidden_size "
                "hidden_dim hidden",
                "hidden_layers"},
    ForeignWord{"path file filename csv source data_path data_file csv_path train_path "
                "train_file train_data train_csv",
                "data.train"},
    ForeignWord{"test_size test_split test_fraction test_ratio test_path test_file test_data",
                "test"},
    ForeignWord{"validation_split validation_fraction validation_size validation_data val_split"
                " val_size val valid",
                "validation"},
    ForeignWord{"label labels label_column label_col target_column target_col y class_column",
                "target"},
    ForeignWord{"x inputs feature_columns input_columns", "features"},
    ForeignWord{"drop drop_columns exclude", "ignore"},
    ForeignWord{"categorical_features categorical_columns cat_features", "categorical"},
    ForeignWord{"sample_weight", "data.weight"},
    ForeignWord{"sep delimiter", "separator"},
    ForeignWord{"scaler scaling", "scale"},
    ForeignWord{"eps", "epsilon"},
    ForeignWord{"rho", "beta_2"},
    ForeignWord{"l2 l2_penalty wd", "weight_decay"},
    ForeignWord{"decay", "",
                "Keras's decay is optimizer.lr_decay, a factor for each epoch is that of the "
                "schedule exponential, and an L2 penalty is optimizer.weight_decay"},
    ForeignWord{"cv", "", "leave it out, and run vnet cv with --folds"},
    ForeignWord{"nesterovs_momentum", "nesterov"},
    ForeignWord{"clipnorm global_clipnorm max_norm max_grad_norm grad_clip gradient_clip_val "
                "clip_grad_norm",
                "clip_norm"},
    ForeignWord{"gamma decay_rate", "factor",
                "leave it out, or choose a schedule that has a factor"},
    ForeignWord{"step_size", "every"},
    ForeignWord{"eta_min min_lr", "min_rate"},
    ForeignWord{"warmup_epochs", "warmup"},
    ForeignWord{"monitor", "metric"},
    ForeignWord{"n_iter_no_change", "patience"},
    ForeignWord{"tol", "min_delta"},
    ForeignWord{"scoring", "metrics"},
    ForeignWord{"save_path model_path output_path save", "output"},
    ForeignWord{"pretrained state_dict", "init_from"},
    ForeignWord{"betas", "", "write the two as optimizer.beta_1 and optimizer.beta_2"},
    ForeignWord{"alpha", "",
                "an L2 penalty is optimizer.weight_decay, and RMSprop's alpha is "
                "optimizer.beta_2"},
    ForeignWord{"activation dropout batch_norm", "",
                R"(make it an entry of layers, as in [{"type": "Linear", "out_features": 64}, )"
                R"("ReLU", "Dropout", ...])"},
    ForeignWord{"callbacks", "",
                "for early stopping, set train.early_stopping to true, with a share of the rows"
                " as data.validation; for a changing rate, set optimizer.schedule"},
    ForeignWord{"normalize normalise standardize preprocessing", "",
                "leave it out, since numbers are standardised unless data.scale says otherwise"},
    ForeignWord{"device cuda gpu", "", "leave it out, and pass --backend cuda for a GPU"},
    ForeignWord{"n_jobs num_workers workers threads", "", "leave it out, and pass --threads"},
    ForeignWord{"pct_start", "", "write warmup, which counts epochs"},
    ForeignWord{"input_dim input_size input_shape num_classes n_classes output_dim output_size "
                "t_max total_steps steps_per_epoch decay_steps from_logits mode stratify",
                "", "leave it out, since vnet works that out"},
    ForeignWord{"restore_best_weights", "",
                "leave it out, since the best epoch's weights are always kept"},
    ForeignWord{"name description type verbose amsgrad reduction", "", "leave it out"},
};

// An entry counts only where its own word is a choice. Identity stands for a layer to remove.
constexpr std::array foreign_names{
    ForeignWord{"Dense FC FullyConnected Affine", "DenseLayer"},
    ForeignWord{"LazyLinear", "Linear"},
    ForeignWord{"BatchNorm1d", "BatchNorm"},
    ForeignWord{"BatchNormalization", "BatchNorm",
                R"(write "BatchNorm"; its momentum is 1 minus that of Keras)"},
    ForeignWord{"LayerNormalization", "LayerNorm"},
    ForeignWord{"Swish Mish", "SiLU"},
    ForeignWord{"Logistic", "Sigmoid"},
    ForeignWord{"PReLU", "LeakyReLU"},
    ForeignWord{"SELU", "ELU"},
    ForeignWord{"LogSoftmax", "Softmax"},
    ForeignWord{"Flatten Reshape Input InputLayer", "Identity",
                "remove this layer, since every row and image comes as a flat list of inputs"},
    ForeignWord{"Normalization Rescaling", "Identity",
                "remove this layer, since data.scale scales the inputs"},
    ForeignWord{"Activation", "Identity",
                R"(write the name of the activation in place of this entry, such as "ReLU")"},
    ForeignWord{"Conv1D Conv2D MaxPool2D MaxPooling2D LSTM GRU RNN MultiHeadAttention", "Identity",
                "remove this layer, since vnet trains multi-layer perceptrons, of DenseLayer or"
                " Linear"},
    ForeignWord{"cross_entropy CrossEntropyLoss ce NLLLoss nll log_loss",
                "CategoricalCrossEntropy"},
    ForeignWord{"bce BCELoss BCEWithLogitsLoss", "BinaryCrossEntropy"},
    ForeignWord{"mse MSELoss squared_error l2 rmse", "MeanSquaredError"},
    ForeignWord{"mae L1Loss absolute_error l1", "MeanAbsoluteError"},
    ForeignWord{"HuberLoss SmoothL1Loss", "Huber"},
    ForeignWord{"RMSprop", "Adam", R"(write "Adam", which with a beta_1 of 0 is nearly RMSprop)"},
    ForeignWord{"Adagrad Adadelta Adamax Nadam RAdam lbfgs", "Adam",
                R"(write "Adam", which is the nearest that vnet has)"},
    ForeignWord{"OneCycleLR one_cycle", "cosine",
                R"(write "cosine", with a warmup in epochs for the rise; its peak is )"
                "optimizer.learning_rate"},
    ForeignWord{"CosineAnnealingLR cosine_annealing CosineDecay", "cosine"},
    ForeignWord{"StepLR MultiStepLR", "step"},
    ForeignWord{"ExponentialLR ExponentialDecay", "exponential"},
    ForeignWord{"ReduceLROnPlateau reduce_on_plateau adaptive", "plateau"},
    ForeignWord{"glorot glorot_uniform glorot_normal xavier_uniform xavier_normal", "xavier"},
    ForeignWord{"kaiming kaiming_uniform kaiming_normal he_uniform he_normal", "he"},
    ForeignWord{"acc binary_accuracy categorical_accuracy sparse_categorical_accuracy", "accuracy"},
    ForeignWord{"mse mean_squared_error root_mean_squared_error", "rmse"},
    ForeignWord{"mean_absolute_error", "mae"},
    ForeignWord{"f1_score f1_macro", "f1"},
    ForeignWord{"r2_score", "r2"},
    ForeignWord{"StandardScaler standardize zscore", "standard"},
    ForeignWord{"MinMaxScaler", "minmax"},
    ForeignWord{"RobustScaler", "robust"},
    ForeignWord{"binary multiclass", "classification"},
};

std::vector<std::string> words_in(std::string_view list) {
  std::vector<std::string> words;
  std::istringstream stream{std::string(list)};
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

bool lists_word(std::string_view list, const std::string& word) {
  return std::ranges::any_of(words_in(list),
                             [&](const std::string& one) { return same_name(one, word); });
}

// Takes `torch.nn.Leaky-ReLU(0.2)` to `LeakyReLU`.
std::string without_code(std::string name) {
  name.erase(std::min(name.find('('), name.size()));
  name.erase(0, name.rfind('.') + 1);
  std::erase_if(name, [](char c) { return c == '-' || c == ' '; });
  return name;
}

KeyMeaning meaning_in(std::span<const ForeignWord> table, const std::string& key) {
  for (const ForeignWord& entry : table) {
    if (lists_word(entry.theirs, key)) return {words_in(entry.ours), std::string(entry.advice)};
  }
  return {};
}

}  // namespace

KeyMeaning meaning_of_key(const std::string& key, KeyScope scope) {
  return scope == KeyScope::layer ? meaning_in(foreign_layer_keys, key)
                                  : meaning_in(foreign_keys, key);
}

bool is_wrapper(const std::string& key) {
  return lists_word(
      "model network net architecture compile config params parameters hyperparameters args "
      "kwargs options",
      key);
}

std::optional<std::string> key_with_type(const Json& object) {
  for (const char* key : {"class_name", "class", "kind", "layer", "algorithm", "name"}) {
    if (object.contains(key) && object[key].is_string()) return key;
  }
  return std::nullopt;
}

NameMeaning meaning_of_name(const std::string& name, std::span<const std::string> choices) {
  const std::string bare = without_code(name);
  const auto asking_for = [](const std::string& choice) {
    return NameMeaning{choice, fmt::format("did you mean {}?", quote(choice))};
  };
  for (const std::string& choice : choices) {
    if (same_name(choice, bare)) return asking_for(choice);
  }
  for (const ForeignWord& entry : foreign_names) {
    const std::string ours(entry.ours);
    if (std::ranges::count(choices, ours) == 0 || !lists_word(entry.theirs, bare)) continue;
    return entry.advice.empty() ? asking_for(ours) : NameMeaning{ours, std::string(entry.advice)};
  }
  return {nearest(name, choices).value_or(""), suggest(name, choices)};
}

std::optional<std::string> advice_on_value(const std::string& path, const Json& value,
                                           bool is_layer) {
  const std::string text = shortened(compact_json(value), 60);
  if ((path == "data" || path == "dataset" || path == "train") && value.is_string())
    return fmt::format(R"(write "data": {{"train": {}, "target": COLUMN}})", text);
  if (path == "data.split" && value.is_number())
    return "write the share of the rows to hold out as data.test or data.validation";
  if (is_layer && value.is_number())
    return fmt::format(
        R"(write {{"type": "Linear", "out_features": {}}} with an activation after it, or list )"
        "only the hidden widths as hidden_layers",
        text);
  return std::nullopt;
}

}  // namespace vnet
