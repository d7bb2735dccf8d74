// vnet._core: values and errors on their way between Python and the library.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "vnet/fit/shrink/shrink.hpp"
#include "vnet/fit/shrink/shrink_rows.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/file/safetensors.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/use/evaluate/drift.hpp"
#include "vnet/use/export/export.hpp"
#include "vnet/use/export/formats.hpp"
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
  const auto tick = [&](const char* phase, double share) {
    with_gil([&] {
      call_python(host.attr("tick"), py::make_tuple(phase, share));
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
  };
  Caller caller{
      .device = {.threads = host.attr("threads").cast<std::size_t>()}, .notes = {}, .tick = tick};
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

py::dict drift_of(const Session& session, const py::list& given, const py::object& host) {
  const DataColumns columns = columns_from(given);
  const ModelData& model = session.model().data();
  const Drift drift = call(host, [&](Caller& caller) {
    return measure_drift(model, {{.file = {}, .columns = &columns}, model.spec.data, {}},
                         caller.device, caller.notes);
  });
  py::list list;
  for (const ColumnDrift& column : drift.columns)
    list.append(py::dict("name"_a = column.name, "psi"_a = column.psi,
                         "missing"_a = column.found.gap_share(), "unseen"_a = column.unseen));
  return py::dict("rows"_a = drift.rows, "metrics"_a = py::dict(py::cast(drift.scores())),
                  "columns"_a = list);
}

CPrecision precision_called(const std::string& name) {
  if (const std::optional<CPrecision> precision = c_precision_names.find(name)) return *precision;
  throw Error(Failure::usage, quote(name) + " is not a precision", "choose double, float or int8");
}

std::unique_ptr<Session> shrunk_session(const Session& session, const py::list& given,
                                        std::size_t bytes, const std::string& precision,
                                        const py::object& host) {
  const DataColumns columns = columns_from(given);
  const ModelData& model = session.model().data();
  const SizeLimit limit{bytes, precision_called(precision)};
  return call(host, [&](Caller& caller) {
    const ValueRows rows = read_all_for_shrinking({.file = {}, .columns = &columns}, model,
                                                  caller.device.usable_threads(), caller.notes);
    return std::make_unique<Session>(Model(
        shrink(model, rows, {limit, caller.device, std::bind_front(caller.tick, "shrinking")})));
  });
}

void define_model(py::module_& module) {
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
      .def("export",
           [](const Session& session, const Path& file, std::optional<double> level,
              const std::optional<std::string>& precision) {
             write_file(
                 file,
                 export_for(file, session.model(),
                            {.interval = level,
                             .precision = precision ? std::optional(precision_called(*precision))
                                                    : std::nullopt}));
           })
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
      .def("predict",
           [](Session& session, const py::list& given, std::optional<double> level,
              const py::object& host) {
             const DataColumns columns = columns_from(given);
             return array_of(call(
                 host, [&](Caller& caller) { return session.predict(columns, level, caller); }));
           })
      .def("differentiable",
           [](const Session& session) {
             return differentiable_features(session.model().data().preprocessing);
           })
      .def("derivatives",
           [](Session& session, const py::list& given, const std::optional<std::string>& output,
              const py::object& host) {
             const DataColumns columns = columns_from(given);
             return array_of(call(host, [&](Caller& caller) {
               return session.derivatives(columns, output, caller);
             }));
           })
      .def("hidden",
           [](Session& session, const py::list& given, const py::object& host) {
             const DataColumns columns = columns_from(given);
             return array_of(
                 call(host, [&](Caller& caller) { return session.hidden(columns, caller); }));
           })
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
  const Training training = call(host, [&](Caller& caller) {
    return train_on({columns, validation.empty() ? nullptr : &validation}, Config::parse(config),
                    seconds, caller);
  });
  return py::make_tuple(std::make_unique<Session>(training.model),
                        py::dict(py::cast(training.scores)),
                        py::dict(py::cast(training.importances)), array_of(training.out_of_fold));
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
