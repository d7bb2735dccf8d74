// vnet._core: values and errors on their way between Python and the library.

#include <fmt/format.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "vnet/commands/commands.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/use/evaluate/importance.hpp"
#include "vnet/use/internals.hpp"

#include "columns.hpp"
#include "command.hpp"
#include "gil.hpp"
#include "session.hpp"

namespace vnet::python {
namespace {

namespace py = pybind11;
using py::literals::operator""_a;

// Python shows no notes, so those that bear on a result are warnings there.
std::vector<std::string> doubts_in(const Notes& notes) {
  std::vector<std::string> texts;
  for (const Notes::Finding& finding : notes.all()) {
    if (finding.level == Notes::Level::warning || finding.is_caveat ||
        finding.about.topic == Topic::left_out || finding.about.topic == Topic::leak)
      texts.push_back(finding.text);
  }
  return texts;
}

// Works without the GIL, and then tells `host`, a _host.Host, what was noted.
template <class Work>
auto call(const py::object& host, const Work& work) {
  const auto tick = [&](const commands::Progress& progress) {
    with_gil([&] {
      call_python(host.attr("tick"), py::make_tuple(progress.phase, progress.share));
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
  };
  Caller caller{.device = {.threads = host.attr("threads").cast<std::size_t>()}, .progress = tick};
  auto result = without_gil([&] { return work(caller); });
  call_python(host.attr("conclude"),
              py::make_tuple(caller.notes.notices(), doubts_in(caller.notes)));
  return result;
}

// NumPy's own copy would let go of the GIL.
py::array_t<double> array_of(const Rectangle& rectangle) {
  py::array_t<double> array({rectangle.values.size() / rectangle.width, rectangle.width});
  std::ranges::copy(rectangle.values, array.mutable_data());
  return array;
}

// Wraps a method of the session for Python, which passes the columns, the options and a host.
template <class... Options>
auto on_columns(Rectangle (Session::*method)(const DataColumns&, Caller&, Options...)) {
  return [=](Session& session, const py::list& given, Options... options, const py::object& host) {
    const DataColumns columns = columns_from(given);
    return array_of(
        call(host, [&](Caller& caller) { return (session.*method)(columns, caller, options...); }));
  };
}

py::dict describe(const Session& session) {
  const ModelData& model = session.model().data();
  const Targets& targets = model.preprocessing.targets;
  py::list features;
  bool has_names = false;
  for (const Feature& feature : model.preprocessing.features) {
    features.append(feature.name);
    has_names = has_names || feature.name != std::to_string(feature.position + 1);
  }
  return py::dict(
      "features"_a = features, "targets"_a = targets.names(), "classes"_a = targets.classes,
      "outputs"_a = model.targets().output_names(), "has_names"_a = has_names,
      "label_type"_a = label_type_names(targets.label_type()), "threshold"_a = model.threshold);
}

// A request to work with the session's model, on these columns if there are any.
template <class Request>
Request request_for(const Session& session, const DataColumns* columns = nullptr) {
  Request request;
  request.model = session.model();
  request.columns = columns;
  return request;
}

template <class Request>
commands::Result run(commands::Result (*command)(const Request&, Caller&), const Request& request,
                     const py::object& host) {
  return call(host, [&](Caller& caller) { return command(request, caller); });
}

std::string drift_of(const Session& session, const py::list& given, const py::object& host) {
  const DataColumns columns = columns_from(given);
  return compact_json(
      run(commands::run_drift, request_for<commands::DriftRequest>(session, &columns), host).json);
}

CPrecision precision_called(const std::string& name) {
  if (const std::optional<CPrecision> precision = c_precision_names.find(name)) return *precision;
  throw Error(Failure::usage, quote(name) + " is not a precision", "choose double, float or int8");
}

std::unique_ptr<Session> shrunk_session(const Session& session, const py::list& given,
                                        std::size_t bytes, const std::string& precision,
                                        const py::object& host) {
  const DataColumns columns = columns_from(given);
  auto request = request_for<commands::ShrinkRequest>(session, &columns);
  request.size = bytes;
  request.precision = precision_called(precision);
  request.holds_out = false;
  return std::make_unique<Session>(run(commands::run_shrink, request, host).model.value());
}

void export_to(const Session& session, const Path& file, std::optional<double> level,
               const std::optional<std::string>& precision, const py::object& host) {
  auto request = request_for<commands::ExportRequest>(session);
  request.output = file;
  request.interval = level;
  if (precision) request.precision = precision_called(*precision);
  run(commands::run_export, request, host);
}

Scores importances_on(const Session& session, const Rows& rows, const py::object& host) {
  return call(host, [&](Caller& caller) {
    Runner runner(session.model().data(), caller.device);
    const auto show = [&](double share) { caller.progress({"importances", share}); };
    return permutation_importances(runner, rows, show).by_column;
  });
}

void define_model(py::module_& module) {
  const py::class_<Rows> opaque_rows(module, "Rows");
  py::class_<Session>(module, "Model")
      .def(py::init([](const Path& file) { return std::make_unique<Session>(Model::load(file)); }))
      .def(py::pickle(
          [](const Session& session) { return py::bytes(encode_model(session.model().data())); },
          [](const py::bytes& bytes) {
            return std::make_unique<Session>(Model(decode_model(decode_safetensors(bytes))));
          }))
      .def("describe", describe)
      .def("drift", drift_of)
      .def("save", [](const Session& session, const Path& file) { session.model().save(file); })
      .def("export", export_to)
      .def("importances", importances_on)
      .def("shrink", shrunk_session)
      .def("find_class",
           [](const Session& session, const std::string& label) {
             return find_class(session.model().data().preprocessing.targets, label, "y");
           })
      .def("unit",
           [](const Session& session, const std::optional<std::string>& output) {
             const Targets& targets = session.model().data().targets();
             return unit_of(targets, explained_output(targets, output));
           })
      .def("predict", on_columns(&Session::predict))
      .def("differentiable",
           [](const Session& session) {
             return differentiable_features(session.model().data().preprocessing);
           })
      .def("derivatives", on_columns(&Session::derivatives))
      .def("hidden", on_columns(&Session::hidden))
      .def("explain",
           [](Session& session, const py::list& given, const std::optional<std::string>& output,
              std::size_t samples, const py::list& others, const py::object& host) {
             const DataColumns columns = columns_from(given);
             const DataColumns background = columns_from(others);
             return array_of(call(host, [&](Caller& caller) {
               return session.explain(columns, {output, samples},
                                      background.empty() ? nullptr : &background, caller);
             }));
           });
}

py::tuple train_from(const py::list& given, const py::list& held_out, const std::string& config,
                     std::optional<double> seconds, const py::object& host) {
  const DataColumns columns = columns_from(given);
  const DataColumns validation = columns_from(held_out);
  commands::TrainRequest request;
  request.config_json = config;
  request.columns = &columns;
  if (!validation.empty()) request.validation_columns = &validation;
  request.time_budget = seconds;
  request.saves_model = false;
  const commands::Result result = run(commands::run_train, request, host);
  const Trained& trained = *result.trained;
  // The config's gates come first. A threshold's goal that is not met has only given a warning.
  for (const Verdict& verdict : std::span(result.verdicts).first(trained.spec.require.size())) {
    if (!verdict.passed)
      throw Error(Failure::usage,
                  fmt::format("the requirement {} failed: the value is {:.6g}", verdict.rule,
                              verdict.value),
                  "see to the model, or take the requirement out of the config");
  }
  return py::make_tuple(std::make_unique<Session>(trained.model),
                        py::dict(py::cast(trained.scores)), sample_for_importances(trained),
                        array_of(out_of_fold_of(trained)));
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object type = py::module_::import("vnet._host").attr("Error");
    py::set_error(type, type(error.what(), error.hint(), static_cast<int>(error.failure())));
  }
}

}  // namespace
}  // namespace vnet::python

PYBIND11_MODULE(_core, module) {
  module.attr("version") = VNET_VERSION;
  pybind11::register_local_exception_translator(vnet::python::translate);
  vnet::python::define_model(module);
  module.def("train", vnet::python::train_from);
  module.def("run", vnet::python::run_command_line);
  module.def("read_config", [](const vnet::Path& file) {
    return vnet::compact_json(vnet::Config::load(file).document());
  });
}
