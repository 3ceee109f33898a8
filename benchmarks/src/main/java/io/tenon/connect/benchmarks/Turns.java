package io.tenon.connect.benchmarks;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Sides take turns, so that a slow spell of the machine falls on all of them. */
final class Turns {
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
}
