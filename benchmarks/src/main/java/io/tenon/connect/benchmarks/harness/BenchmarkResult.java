package io.tenon.connect.benchmarks.harness;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of one candidate on one workload.
 *
 * @param speed records per second, or 0 if the remark holds the result, as for a latency
 */
public record BenchmarkResult(String work, String candidate, double speed, String remark) {
  public static BenchmarkResult of(Object work, Object candidate, double speed) {
    return new BenchmarkResult(work.toString(), candidate.toString(), speed, "");
  }

  /**
   * Returns a result for each candidate. The first candidate must be Tenon, and the others are
   * compared with it.
   */
  public static List<BenchmarkResult> compared(Object work, Map<?, Double> speeds) {
    Map.Entry<?, Double> own = speeds.entrySet().iterator().next();
    return speeds.entrySet().stream()
        .map(
            candidate ->
                of(work, candidate.getKey(), candidate.getValue())
                    .withSpeedup(candidate.equals(own) ? null : own.getValue()))
        .toList();
  }

  public static BenchmarkResult inSmallHeap(Object work, double speed, double usual) {
    return of(work, "Tenon, 512 MB", speed)
        .withRemark(
            format("at ten times the size, %.0f%% of its speed above", 100 * speed / usual));
  }

  /** Compares the speed with the first result of the same workload, which is Tenon's. */
  public static BenchmarkResult inSmallHeap(
      String work, double speed, List<BenchmarkResult> usual) {
    return inSmallHeap(
        work,
        speed,
        usual.stream().filter(result -> result.work.equals(work)).findFirst().orElseThrow().speed);
  }

  /** Returns a percentile by the nearest-rank method. */
  public static double percentile(double[] sorted, int percent) {
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }

  @SuppressWarnings("AnnotateFormatMethod")
  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  public BenchmarkResult withRemark(String words) {
    return new BenchmarkResult(work, candidate, speed, words);
  }

  public BenchmarkResult withSpeedup(@Nullable Double tenons) {
    return tenons == null
        ? this
        : withRemark(format("Tenon is %.2f times as fast", tenons / speed));
  }

  @Override
  public String toString() {
    return format("%-22s %-16s", work, candidate)
        + (speed == 0 ? "" : format(" %,10.0f records/s", speed))
        + (remark.isEmpty() ? "" : "   " + remark);
  }
}
