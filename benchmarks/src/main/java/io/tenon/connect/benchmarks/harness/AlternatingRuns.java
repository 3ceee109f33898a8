package io.tenon.connect.benchmarks.harness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;

/** Sides take turns, so that a slow spell of the machine falls on all of them. */
public final class AlternatingRuns {
  private static final String TENON = "Tenon";
  private static final String BATCHED = "Batched";

  private record Side(String product, String variant) {
    @Override
    public String toString() {
      return product + " " + variant;
    }
  }

  private AlternatingRuns() {}

  /** Each side's median speed. It prints each run as it ends. */
  public static <S> Map<S, Double> medians(
      String work, List<S> sides, int runs, ToDoubleFunction<S> speed) {
    Map<S, double[]> speeds = new LinkedHashMap<>();
    for (int run = 0; run < runs; run++) {
      for (S side : sides) {
        double measured = speed.applyAsDouble(side);
        speeds.computeIfAbsent(side, first -> new double[runs])[run] = measured;
        System.out.println(
            Measurement.format("%s, run %d: %s %,.0f records/s", work, run + 1, side, measured));
      }
    }
    Map<S, Double> medians = new LinkedHashMap<>();
    speeds.forEach(
        (side, all) ->
            medians.put(side, Measurement.percentile(Arrays.stream(all).sorted().toArray(), 50)));
    return medians;
  }

  /**
   * A join in each of several variants: Tenon's as it comes, Tenon's with large batches in its
   * producer, and a peer's.
   */
  public static List<Measurement> paired(
      String work,
      List<String> variants,
      String peer,
      CommandLine arguments,
      ToDoubleBiFunction<String, Boolean> tenons,
      ToDoubleFunction<String> peers) {
    List<String> products =
        arguments.alone() ? List.of(TENON, BATCHED) : List.of(TENON, BATCHED, peer);
    List<Side> sides =
        variants.stream()
            .flatMap(variant -> products.stream().map(product -> new Side(product, variant)))
            .toList();
    Map<Side, Double> speeds =
        medians(
            work,
            sides,
            arguments.runs(),
            side ->
                side.product.equals(peer)
                    ? peers.applyAsDouble(side.variant)
                    : tenons.applyAsDouble(side.variant, side.product.equals(BATCHED)));
    List<Measurement> figures = new ArrayList<>();
    speeds.forEach(
        (side, speed) -> {
          Double peersSpeed =
              side.product.equals(peer) ? null : speeds.get(new Side(peer, side.variant));
          figures.add(
              Measurement.of(work + ", " + side.variant, side.product, speed)
                  .with(
                      peersSpeed == null
                          ? ""
                          : Measurement.format("%.2f times %s", speed / peersSpeed, peer)));
        });
    return figures;
  }
}
