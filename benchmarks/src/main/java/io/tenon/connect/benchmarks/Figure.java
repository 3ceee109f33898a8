package io.tenon.connect.benchmarks;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Results as the command prints them. */
final class Figures {
  private Figures() {}

  /** With the speed of Tenon's side, it also gives the ratio. */
  static String speed(Object work, Object side, double speed, @Nullable Double tenons) {
    return format("%-10s %-13s %,10.0f records/s", work, side, speed)
        + (tenons == null ? "" : format("   Tenon is %.2f times as fast", tenons / speed));
  }

  static String inSmallHeap(Object work, double speed, double usual) {
    return speed(work, "Tenon", speed, null)
        + format(
            " at ten times the size in a 512 MB heap, %.0f%% of its speed above",
            100 * speed / usual);
  }

  /** By nearest rank. */
  static double percentile(double[] sorted, int percent) {
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
