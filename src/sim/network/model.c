#include "sim/network/model.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/option.h"
#include "sim/simgrid/adapter.h"

#include <math.h>
#include <stdio.h>

enum { ENGINE_FLOW, ENGINE_SIMGRID };
enum { FAMILY_SMPI, FAMILY_IB, FAMILY_CM02, FAMILY_LV08 };

OPTION(engine, .name = "orrery/network", .type = OPTION_CHOICE,
       .choices = (const char* const[]){"flow", "simgrid", NULL}, .preset = "flow",
       .help = "Which engine times transfers. They have the same equations, and flow is much faster. Platforms with "
               "profiles or Wi-Fi always use simgrid.");
OPTION(family, .name = "network/model", .type = OPTION_CHOICE,
       .choices = (const char* const[]){"SMPI", "IB", "CM02", "LV08", NULL}, .preset = "SMPI",
       .help = "One of SimGrid's network models. CM02 and LV08 bring their own presets for the factors and for "
               "network/weight-S. IB adds InfiniBand's contention, on the simgrid engine.");
OPTION(ib_penalties, .name = "smpi/IB-penalty-factors", .type = OPTION_TEXT, .preset = "0.965;0.925;1.35",
       .help = "The three constants of contention in network/model:IB. The preset is SimGrid's, from Stampede.");
OPTION(latency_factor, .name = "network/latency-factor", .alias = "smpi/lat-factor", .type = OPTION_PIECEWISE,
       .preset = "65472:11.6436;15424:3.48845;9376:2.59299;5776:2.18796;3484:1.88101;1426:1.61075;732:1.9503;"
                 "257:1.95341;0:2.01467",
       .help = "Multiplies a route's latency, by the size of the transfer. The preset is SMPI's, fitted to TCP on "
               "Gigabit Ethernet.");
OPTION(bandwidth_factor, .name = "network/bandwidth-factor", .alias = "smpi/bw-factor", .type = OPTION_PIECEWISE,
       .preset = "65472:0.940694;15424:0.697866;9376:0.58729;5776:1.08739;3484:0.77493;1426:0.608902;732:0.341987;"
                 "257:0.338112;0:0.812084",
       .help = "Multiplies the rate that a transfer gets, by its size. The preset is SMPI's, fitted to TCP on Gigabit "
               "Ethernet.");
OPTION(weight_s, .name = "network/weight-S", .type = OPTION_REAL, .unit = UNIT_BYTES, .preset = "8775",
       .help = "Flows share a link in inverse proportion to their latency plus, for each link they cross, the time "
               "that it takes for this many bytes. The preset is SMPI's.");
OPTION(cross_traffic, .name = "network/crosstraffic", .type = OPTION_FLAG, .preset = "yes",
       .help = "Whether acknowledgements load the way back with 5% of a flow's rate, as in SimGrid.");
OPTION(
    tcp_window, .name = "network/TCP-gamma", .type = OPTION_REAL, .unit = UNIT_BYTES, .keyword = "-1",
    .preset = "4194304",
    .help =
        "A flow has at most this much in flight for each round trip; 0 or -1 means no bound. The preset is SimGrid's, "
        "from Linux's largest TCP window.");
OPTION(loopback_bandwidth, .name = "network/loopback-bw", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND,
       .preset = "10GBps",
       .help = "The rate of each transfer within a host that has no route to itself. The preset is SimGrid's.");
OPTION(loopback_latency, .name = "network/loopback-lat", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "0",
       .help = "The latency within a host that has no route to itself. The preset is SimGrid's.");
OPTION(precision, .name = "precision/timing", .alias = "surf/precision", .type = OPTION_REAL, .unit = UNIT_SECONDS,
       .preset = "1e-9", .help = "Network events closer than this happen together. The preset is SMPI's.");

NetworkModel network_model;

static void change_preset(Option* option, const char* value)
{
  if (option->source == OPTION_PRESET)
    free(option_assign(option, value, OPTION_PRESET));
}

/* The values are those of SimGrid's models of these names. */
static void apply_family(void)
{
  if (family.choice != FAMILY_CM02 && family.choice != FAMILY_LV08)
    return;
  bool plain = family.choice == FAMILY_CM02;
  change_preset(&latency_factor, plain ? "1" : "13.01");
  change_preset(&bandwidth_factor, plain ? "1" : "0.97");
  change_preset(&weight_s, plain ? "0" : "20537");
}

static void require_positive(const Option* option, double value)
{
  if (value <= 0)
    log_fatal("option %s must be above zero, and is '%s'", option->name, option->text);
}

static void pass_number(const char* name, double value)
{
  char text[32];
  snprintf(text, sizeof text, "%.17g", value);
  simgrid_configure(name, text);
}

static void pass_factor(const char* name, const Piecewise* factor)
{
  char* text = NULL;
  size_t size;
  FILE* stream = open_memstream(&text, &size);
  for (int i = 0; i < factor->count; i++)
    fprintf(stream, "%s%.0f:%.17g", i ? ";" : "", MAX(factor->pieces[i].above, 0), factor->pieces[i].a);
  fclose(stream);
  simgrid_configure(name, factor->count ? text : "0:1");
  free(text);
}

/* The latency factor comes with each transfer. */
void model_pass_to_simgrid(void)
{
  bool renamed = simgrid_has_new_option_names();
  simgrid_configure(family.name, family.choice == FAMILY_IB ? "IB" : "SMPI");
  simgrid_configure(cross_traffic.name, cross_traffic.flag ? "yes" : "no");
  pass_factor(renamed ? bandwidth_factor.name : bandwidth_factor.alias, &bandwidth_factor.piecewise);
  pass_number(renamed ? precision.name : precision.alias, precision.real);
  if (family.choice == FAMILY_IB)
    simgrid_configure(ib_penalties.name, ib_penalties.text);
  pass_number(weight_s.name, weight_s.real);
  pass_number(tcp_window.name, tcp_window.real);
  pass_number(loopback_bandwidth.name, loopback_bandwidth.real);
  pass_number(loopback_latency.name, loopback_latency.real);
}

void model_settle(bool needs_simgrid)
{
  apply_family();
  require_positive(&precision, precision.real);
  require_positive(&loopback_bandwidth, loopback_bandwidth.real);
  for (int i = 0; i < bandwidth_factor.piecewise.count; i++)
    require_positive(&bandwidth_factor, bandwidth_factor.piecewise.pieces[i].a);

  network_model = (NetworkModel){
      .in_simgrid = needs_simgrid || engine.choice == ENGINE_SIMGRID || family.choice == FAMILY_IB,
      .cross_traffic = cross_traffic.flag,
      .weight_s = weight_s.real,
      .tcp_window = tcp_window.real > 0 ? tcp_window.real : INFINITY,
      .precision = precision.real,
      .copy_bandwidth = loopback_bandwidth.real,
  };
  if (family.choice != FAMILY_IB && ib_penalties.source != OPTION_PRESET)
    log_warning("%s is ignored, since %s is not IB", ib_penalties.name, family.name);
}

static double factor_at(const Option* option, double bytes)
{
  const Piece* piece = piecewise_find(&option->piecewise, bytes);
  return piece ? piece->a : 1;
}

Factors model_factors(double bytes)
{
  static double last_bytes = -1;
  static Factors factors;
  if (bytes != last_bytes) {
    last_bytes = bytes;
    factors = (Factors){factor_at(&latency_factor, bytes), factor_at(&bandwidth_factor, bytes)};
  }
  return factors;
}
