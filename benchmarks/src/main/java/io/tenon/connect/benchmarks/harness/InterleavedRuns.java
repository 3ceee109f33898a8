package io.tenon.connect.benchmarks.harness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;

/**
 * Runs the candidates of a comparison in rotation, so that a slow period of the machine affects all
 * of them alike.
 */
public final class InterleavedRuns {
  private static final String TENON = "Tenon";
  private static final String BATCHED = "Batched";

  private record ProductVariant(String product, String variant) {
    @Override
    public String toString() {
      return product + " " + variant;
    }
  }

  private InterleavedRuns() {}

  /** Returns each candidate's median speed, and prints each run as it ends. */
  public static <S> Map<S, Double> medians(
      String work, List<S> candidates, int runs, ToDoubleFunction<S> speed) {
    Map<S, double[]> speeds = new LinkedHashMap<>();
    for (int run = 0; run < runs; run++) {
      for (S candidate : candidates) {
        double measured = speed.applyAsDouble(candidate);
        speeds.computeIfAbsent(candidate, first -> new double[runs])[run] = measured;
        System.out.println(
            BenchmarkResult.format(
                "%s, run %d: %s %,.0f records/s", work, run + 1, candidate, measured));
      }
    }
    Map<S, Double> medians = new LinkedHashMap<>();
    speeds.forEach(
        (candidate, all) ->
            medians.put(
                candidate, BenchmarkResult.percentile(Arrays.stream(all).sorted().toArray(), 50)));
    return medians;
  }

  /**
   * Measures each variant of a join three ways: Tenon with its defaults, Tenon with large producer
   * batches, and the peer.
   */
  public static List<BenchmarkResult> paired(
      String work,
      List<String> variants,
      String peer,
      CommandLine arguments,
      ToDoubleBiFunction<String, Boolean> tenons,
      ToDoubleFunction<String> peers) {
    List<String> products =
        arguments.alone() ? List.of(TENON, BATCHED) : List.of(TENON, BATCHED, peer);
    List<ProductVariant> candidates =
        variants.stream()
            .flatMap(
                variant -> products.stream().map(product -> new ProductVariant(product, variant)))
            .toList();
    Map<ProductVariant, Double> speeds =
        medians(
            work,
            candidates,
            arguments.runs(),
            candidate ->
                candidate.product.equals(peer)
                    ? peers.applyAsDouble(candidate.variant)
                    : tenons.applyAsDouble(candidate.variant, candidate.product.equals(BATCHED)));
    List<BenchmarkResult> results = new ArrayList<>();
    speeds.forEach(
        (candidate, speed) -> {
          Double peersSpeed =
              candidate.product.equals(peer)
                  ? null
                  : speeds.get(new ProductVariant(peer, candidate.variant));
          results.add(
              BenchmarkResult.of(work + ", " + candidate.variant, candidate.product, speed)
                  .withRemark(
                      peersSpeed == null
                          ? ""
                          : BenchmarkResult.format("%.2f times %s", speed / peersSpeed, peer)));
        });
    return results;
  }
}
