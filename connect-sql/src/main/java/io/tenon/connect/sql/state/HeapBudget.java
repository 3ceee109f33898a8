package io.tenon.connect.sql.state;

import java.util.concurrent.atomic.AtomicInteger;

/** The heap that the caches and buffers of a worker's fragments share, in equal parts. */
public final class HeapBudget {
  private final long limit;
  private final AtomicInteger shares = new AtomicInteger();

  public HeapBudget(long limit) {
    this.limit = limit;
  }

  public HeapShare newShare() {
    shares.incrementAndGet();
    return new HeapShare();
  }

  /** One fragment's part of the budget, and an estimate of what it uses. Not thread-safe. */
  public final class HeapShare implements AutoCloseable {
    private long used;

    private HeapShare() {}

    /** Counts more bytes as used, or fewer if the number is negative. */
    public void add(long bytes) {
      used += bytes;
    }

    /** Returns the size of the share, which shrinks as other fragments start. */
    long limit() {
      return limit / Math.max(1, shares.get());
    }

    /** Returns whether more than this fraction of the share is used. */
    public boolean exceeds(double fraction) {
      return used * shares.get() > fraction * limit;
    }

    @Override
    public void close() {
      shares.decrementAndGet();
    }
  }
}
