package io.tenon.connect.jdbc.source.read;

import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.jdbc.source.config.PageOptions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import java.util.concurrent.TimeUnit;

/**
 * Adapts a query's row limit and fetch size to the width of earlier rows and the speed of earlier
 * pages.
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

  /** The number of rows in a batch for the worker. */
  int batch() {
    return Math.min(options.batchRows(), LookupTable.rowsThatFit(averageRowBytes));
  }

  /**
   * The estimate of the widest row decays slowly, so a wide row keeps fetches small for some
   * hundreds of rows.
   */
  void recordRow(long rowBytes) {
    widestRowBytes = Math.max(rowBytes, widestRowBytes - widestRowBytes / 64);
  }

  /**
   * With no index on the cursor, every page costs a full table scan. So a full page whose first row
   * was slow to arrive makes the next page larger.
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

  /**
   * Raises the limit after a page whose rows all had the same position, and which therefore could
   * not be ended.
   */
  void stretch() {
    stretch *= GROWTH;
  }

  /**
   * Goes back to small sizes, since the page may have timed out or a fetch may have overflowed the
   * driver's buffer.
   */
  void recordFailure() {
    growth = 1;
    averageRowBytes = Math.max(averageRowBytes, UNKNOWN_BYTES);
    lastPageFailed = true;
  }
}
