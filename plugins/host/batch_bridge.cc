#include "plugins/host/batch_bridge.h"

#include <algorithm>
#include <limits>

namespace hypercircle {
namespace {

const double* or_null(std::span<const double> array) {
  return array.empty() ? nullptr : array.data();
}

}  // namespace

template <auto member, class Result, class... Arguments>
Result BatchBridge::callback(void* host, Arguments... arguments) noexcept {
  Result on_failure{};
  if constexpr (std::is_floating_point_v<Result>)
    on_failure = std::numeric_limits<Result>::quiet_NaN();
  return guarded<BatchBridge>(host, on_failure,
                              [&](BatchBridge& self) { return (self.*member)(arguments...); });
}

BatchBridge::BatchBridge(CheckedBatch& batch)
    : batch_(batch),
      table_{.struct_size = sizeof(hc_batch),
             .size = batch.size(),
             .continues = static_cast<int>(batch.continues()),
             .host = this,
             .wanted = callback<&BatchBridge::wanted>,
             .dimension = callback<&BatchBridge::dimension>,
             .tolerance = callback<&BatchBridge::tolerance>,
             .scale = callback<&BatchBridge::scale>,
             .allowed_gap = callback<&BatchBridge::allowed_gap>,
             .start = callback<&BatchBridge::start>,
             .evaluate = callback<&BatchBridge::evaluate>,
             .scaling = callback<&BatchBridge::scaling>,
             .newton_step = callback<&BatchBridge::newton_step>,
             .cones = callback<&BatchBridge::cones>,
             .certify = callback<&BatchBridge::certify>,
             .propose = callback<&BatchBridge::propose>,
             .spectral_form = callback<&BatchBridge::spectral_form>,
             .kernel_form = callback<&BatchBridge::kernel_form>,
             .propose_spectral = callback<&BatchBridge::propose_spectral>,
             .column = callback<&BatchBridge::column>,
             .propose_sparse = callback<&BatchBridge::propose_sparse>,
             .report = callback<&BatchBridge::report>,
             .report_error = report_error<BatchBridge>} {}

int BatchBridge::wanted(size_t number) { return static_cast<int>(batch_.problem(number).wanted()); }
size_t BatchBridge::dimension(size_t number) { return batch_.problem(number).dimension(); }
double BatchBridge::tolerance(size_t number) { return batch_.problem(number).tolerance(); }
double BatchBridge::scale(size_t number) { return batch_.problem(number).scale(); }
double BatchBridge::allowed_gap(size_t number) { return batch_.problem(number).allowed_gap(); }

int BatchBridge::start(size_t number, size_t size, double* c) {
  batch_.check_dimension(number, size);
  std::ranges::copy(batch_.problem(number).start(), required("c", c, size).begin());
  return 1;
}

double BatchBridge::evaluate(size_t number, size_t size, const double* c, double smoothing,
                             double* gradient) {
  const double value = batch_.evaluate(number, required("c", c, size), smoothing,
                                       gradient == nullptr ? nullptr : &result_);
  if (gradient != nullptr) std::copy_n(result_.data(), size, gradient);
  return value;
}

int BatchBridge::scaling(size_t number, size_t size, const double* c, double smoothing,
                         double* diagonal) {
  const std::span out = required("diagonal", diagonal, size);
  std::ranges::copy(batch_.scaling(number, required("c", c, size), smoothing), out.begin());
  return 1;
}

int BatchBridge::newton_step(size_t number, size_t size, const double* c, double smoothing,
                             double* step) {
  const std::span out = required("step", step, size);
  if (!batch_.newton_step(number, required("c", c, size), smoothing, result_)) return 0;
  std::copy_n(result_.data(), size, out.begin());
  return 1;
}

const hc_cones* BatchBridge::cones(size_t number, size_t size, const double* origin,
                                   const double* steps, double unit) {
  program_ =
      batch_.cones(number, required("origin", origin, size), required("steps", steps, size), unit);
  return cones_.emplace(program_).get();
}

hc_verdict& BatchBridge::verdict(const Certificate& certificate) {
  verdict_ = {};
  verdict_.struct_size = sizeof(hc_verdict);
  verdict_.bound = certificate.bound;
  verdict_.gap = certificate.gap;
  verdict_.ok = static_cast<int>(certificate.ok);
  return verdict_;
}

const hc_verdict* BatchBridge::certify(size_t number, size_t size, const double* c) {
  return &verdict(batch_.certify(number, required("c", c, size)));
}

int BatchBridge::propose(size_t number, size_t size, const double* c) {
  batch_.propose(number, required("c", c, size));
  return 1;
}

const hc_spectral_form* BatchBridge::spectral_form(size_t number) {
  const SpectralForm* const form = batch_.problem(number).spectral_form();
  if (form == nullptr) return nullptr;
  const SpectralData data = form->data();
  spectral_ = {.struct_size = sizeof(hc_spectral_form),
               .size = data.s.size(),
               .s = data.s.data(),
               .d = data.d.data(),
               .a = data.a.data(),
               .p2 = data.p2,
               .delta = data.delta,
               .epsilon = data.epsilon,
               .centre = or_null(data.centre),
               .centre_norm = data.centre_norm,
               .centre_misfit = data.centre_misfit,
               .penalty = data.penalty};
  return &spectral_;
}

const hc_kernel_form* BatchBridge::kernel_form(size_t number) {
  const std::optional<KernelData<double>> data = batch_.kernel_data(number);
  if (!data) return nullptr;
  start_samples_.assign(data->start_samples.begin(), data->start_samples.end());
  start_c_.resize(data->start_c.size());
  std::ranges::transform(data->start_c, start_c_.begin(), &DoubleDouble::hi);
  kernel_ = {.struct_size = sizeof(hc_kernel_form),
             .size = data->k.size(),
             .k = data->k.data(),
             .middle = data->middle.data(),
             .radius = data->radius.data(),
             .k00 = data->k00,
             .delta = data->delta,
             .own = static_cast<size_t>(data->own.value_or(std::ssize(data->k))),
             .scale = data->scale,
             .scales = data->scales.data(),
             .least_room = data->least_room,
             .sensitivity = data->sensitivity,
             .start_size = start_samples_.size(),
             .start_samples = start_samples_.data(),
             .start_c = start_c_.data(),
             .rounded = static_cast<int>(batch_.problem(number).kernel_form() == nullptr)};
  return &kernel_;
}

const hc_verdict* BatchBridge::propose_spectral(size_t number, size_t size, const double* z,
                                                const double* w, double t) {
  const SpectralVerdict found = batch_.propose_spectral(number, {z, z == nullptr ? 0 : size},
                                                        {w, w == nullptr ? 0 : size}, t);
  hc_verdict& out = verdict(found.certificate);
  out.norm_excess = found.norm_excess;
  out.misfit_excess = found.misfit_excess;
  return &out;
}

const double* BatchBridge::column(size_t number, size_t sample) {
  return batch_.column(number, sample).data();
}

const hc_verdict* BatchBridge::propose_sparse(size_t number, size_t count, const size_t* samples,
                                              const double* c, double tau, int with_query) {
  const KernelVerdict<double> found = batch_.propose_sparse(
      number, required("samples", samples, count), required("c", c, count), tau, with_query != 0);
  hc_verdict& out = verdict(found.certificate);
  out.values = or_null(found.values);
  out.gauges = or_null(found.gauges);
  out.largest_gauge = found.largest_gauge;
  return &out;
}

int BatchBridge::report(size_t number, int outcome, int evaluations) {
  batch_.report(number, to_claim(outcome), evaluations);
  return 1;
}

}  // namespace hypercircle
