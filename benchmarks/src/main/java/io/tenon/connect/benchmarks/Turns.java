package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Sides take turns, so that a slow spell of the machine falls on all of them. */
final class Turns {
  private static final String TENON = "Tenon";

  private record Side(String product, String variant) {
    @Override
    public String toString() {
      return product + " " + variant;
    }
  }

  private Turns() {}

  /** Each side's median speed. It prints each run as it ends. */
  static <S> Map<S, Double> medians(
      String work, List<S> sides, int runs, ToDoubleFunction<S> speed) {
    Map<S, double[]> speeds = new LinkedHashMap<>();
    for (int run = 0; run < runs; run++) {
      for (S side : sides) {
        double measured = speed.applyAsDouble(side);
        speeds.computeIfAbsent(side, first -> new double[runs])[run] = measured;
        System.out.println(
            Figures.format("%s, run %d: %s %,.0f records/s", work, run + 1, side, measured));
      }
    }
    Map<S, Double> medians = new LinkedHashMap<>();
    speeds.forEach(
        (side, all) ->
            medians.put(side, Figures.percentile(Arrays.stream(all).sorted().toArray(), 50)));
    return medians;
  }

  /** Tenon and a peer in each of several variants, as figures with their ratios. */
  static List<String> paired(
      String work,
      List<String> variants,
      String peer,
      CommandLine arguments,
      ToDoubleFunction<String> tenons,
      ToDoubleFunction<String> peers) {
    List<Side> sides = new ArrayList<>();
    for (String variant : variants) {
      sides.add(new Side(TENON, variant));
      if (!arguments.alone()) {
        sides.add(new Side(peer, variant));
      }
    }
    Map<Side, Double> speeds =
        medians(
            work,
            sides,
            arguments.runs(),
            side -> (side.product.equals(TENON) ? tenons : peers).applyAsDouble(side.variant));
    return sides.stream()
        .map(
            side ->
                Figures.speed(
                    work,
                    side,
                    requireNonNull(speeds.get(side)),
                    side.product.equals(TENON) ? null : speeds.get(new Side(TENON, side.variant))))
        .toList();
  }
}
