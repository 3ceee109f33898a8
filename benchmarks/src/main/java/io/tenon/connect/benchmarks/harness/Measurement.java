package io.tenon.connect.benchmarks.harness;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One result.
 *
 * @param speed records a second, or 0 where the remark is the result
 */
public record Measurement(String work, String side, double speed, String remark) {
  public static Measurement of(Object work, Object side, double speed) {
    return new Measurement(work.toString(), side.toString(), speed, "");
  }

  /** Each side's, with its ratio to the first, which is Tenon's. */
  public static List<Measurement> compared(Object work, Map<?, Double> speeds) {
    Map.Entry<?, Double> own = speeds.entrySet().iterator().next();
    return speeds.entrySet().stream()
        .map(
            side ->
                of(work, side.getKey(), side.getValue())
                    .beside(side.equals(own) ? null : own.getValue()))
        .toList();
  }

  public static Measurement inSmallHeap(Object work, double speed, double usual) {
    return of(work, "Tenon, 512 MB", speed)
        .with(format("at ten times the size, %.0f%% of its speed above", 100 * speed / usual));
  }

  /** Beside the first figure of the same work, which is Tenon's. */
  public static Measurement inSmallHeap(String work, double speed, List<Measurement> usual) {
    return inSmallHeap(
        work,
        speed,
        usual.stream().filter(figure -> figure.work.equals(work)).findFirst().orElseThrow().speed);
  }

  /** By nearest rank. */
  public static double percentile(double[] sorted, int percent) {
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }

  @SuppressWarnings("AnnotateFormatMethod")
  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  public Measurement with(String words) {
    return new Measurement(work, side, speed, words);
  }

  public Measurement beside(@Nullable Double tenons) {
    return tenons == null ? this : with(format("Tenon is %.2f times as fast", tenons / speed));
  }

  @Override
  public String toString() {
    return format("%-22s %-16s", work, side)
        + (speed == 0 ? "" : format(" %,10.0f records/s", speed))
        + (remark.isEmpty() ? "" : "   " + remark);
  }
}
