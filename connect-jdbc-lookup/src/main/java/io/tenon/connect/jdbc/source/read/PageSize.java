package io.tenon.connect.jdbc.source.read;

import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.jdbc.source.config.PageOptions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import java.util.concurrent.TimeUnit;

/**
 * How many rows a query asks for, and fetches at once. It learns from the rows and the pages
 * before.
 */
final class PageSize {
  private static final int BATCHES_IN_A_PAGE = 5;
  private static final int GROWTH = 4;
  private static final int MAX_GROWTH = 1024;
  private static final long UNKNOWN_BYTES = 1 << 20;
  private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final PageOptions options;
  private final long maxPageNanos;
  private long averageRowBytes = UNKNOWN_BYTES;
  private long widestRowBytes = UNKNOWN_BYTES;
  private long growth = 1;
  private long stretch = 1;
  private boolean lastPageFailed;

  PageSize(SourceOptions options) {
    this.options = options.pages();
    maxPageNanos = options.connection().timeout().toNanos() / (2 * GROWTH);
  }

  int limit() {
    long rows =
        Math.min(
                (long) BATCHES_IN_A_PAGE * options.batchRows(),
                LookupTable.rowsThatFit(averageRowBytes))
            * growth;
    return (int) Math.min(Integer.MAX_VALUE, Math.min(rows, options.maxRows()) * stretch);
  }

  int fetch() {
    return Math.min(
        options.batchRows(),
        LookupTable.rowsThatFit(
            lastPageFailed ? Math.max(widestRowBytes, UNKNOWN_BYTES) : widestRowBytes));
  }

  /** The rows of a batch for the worker. */
  int batch() {
    return Math.min(options.batchRows(), LookupTable.rowsThatFit(averageRowBytes));
  }

  /** A wide row is remembered for some hundreds of rows. */
  void recordRow(long rowBytes) {
    widestRowBytes = Math.max(rowBytes, widestRowBytes - widestRowBytes / 64);
  }

  /**
   * With no index, each page costs a pass over the table, so a page that is slow to start makes the
   * next larger.
   */
  void recordPage(long rows, long bytes, long waitNanos, long readNanos) {
    boolean full = rows == limit();
    lastPageFailed = false;
    stretch = 1;
    averageRowBytes = rows == 0 ? averageRowBytes : bytes / rows;
    if (full
        && waitNanos > Math.max(SLOW_NANOS, readNanos)
        && waitNanos + readNanos < maxPageNanos) {
      growth = Math.min(MAX_GROWTH, growth * GROWTH);
    } else if (waitNanos * GROWTH * GROWTH < readNanos) {
      growth = Math.max(1, growth / GROWTH);
    }
  }

  /** For a page that rows of one position fill. */
  void stretch() {
    stretch *= GROWTH;
  }

  /** The page may have been too large for its time, or a fetch for the driver's buffer. */
  void recordFailure() {
    growth = 1;
    averageRowBytes = Math.max(averageRowBytes, UNKNOWN_BYTES);
    lastPageFailed = true;
  }
}
