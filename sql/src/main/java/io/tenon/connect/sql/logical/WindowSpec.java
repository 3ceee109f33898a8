package io.tenon.connect.sql.logical;

import io.tenon.connect.sql.script.WindowKind;

/**
 * The windows of an aggregate, with their defaults filled in. A window of a fixed size includes its
 * start and not its end, and none starts before 1970. A session includes both bounds.
 *
 * @param sizeMs the gap, for sessions
 * @param retentionMs how long state is kept after a window's start, or after a session's end
 */
public record WindowSpec(
    WindowKind kind,
    long sizeMs,
    long advanceMs,
    long graceMs,
    long retentionMs,
    boolean emitsFinal) {
  public boolean isSession() {
    return kind == WindowKind.SESSION;
  }

  public WindowedKey key() {
    return new WindowedKey(isSession() ? 0 : sizeMs);
  }

  /** Returns the start of the first window that ends after this time. */
  public long firstStart(long time) {
    return time < sizeMs ? 0 : lastStart(time - sizeMs) + advanceMs;
  }

  /** Returns the start of the last window that holds this time. */
  public long lastStart(long time) {
    return time - time % advanceMs;
  }

  /** Returns the start of the first window that this watermark has not closed. */
  public long firstOpenStart(long watermark) {
    return firstStart(watermark - graceMs);
  }

  /** Returns whether the watermark has closed any window that a row of this time belongs to. */
  public boolean isLate(long time, long watermark) {
    long disorder = watermark - time;
    return disorder > graceMs
        && (isSession()
            ? disorder > sizeMs + graceMs
            : firstOpenStart(watermark) > firstStart(time));
  }
}
