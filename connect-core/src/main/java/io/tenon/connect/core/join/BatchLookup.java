package io.tenon.connect.core.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Bisection;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the keys of one batch, in order. The first query has the whole batch. If the table
 * rejects a query, the next query is half as long, until the bad key is alone in its query.
 */
final class BatchLookup {
  private static final long MIN_PAUSE_MS = 10;
  private static final long MAX_PAUSE_MS = 500;
  private static final int SAMPLE_SIZE = 32;

  private final List<LookupRequest> requests;
  private final LookupTable table;
  private final long lateRowMs;
  private final Clock clock;
  private final Retrier retrier;
  private int maxKeys;
  private final Bisection bisection;

  /** The first query has at most {@code maxKeys} keys. */
  BatchLookup(
      List<LookupRequest> requests,
      LookupTable table,
      JoinOptions options,
      int maxKeys,
      Clock clock) {
    this.maxKeys = maxKeys;
    this.requests = requests;
    this.table = table;
    this.clock = clock;
    lateRowMs = options.lateRowMs();
    retrier = new Retrier(options.retry(), clock);
    bisection = new Bisection(Math.min(maxKeys, requests.size()));
  }

  /** The most keys that a query may have, estimated from the size of the last result. */
  int maxKeys() {
    return maxKeys;
  }

  /** Resolves the request at {@code front}. The same query usually resolves many later requests. */
  void resolve(int front) {
    LookupRequest first = requests.get(front);
    while (first.pendingKey != null) {
      List<LookupRequest> pending = new ArrayList<>();
      int end = Math.min(front + bisection.next(front), requests.size());
      for (int i = front; i < end; i++) {
        if (requests.get(i).pendingKey != null) {
          pending.add(requests.get(i));
        }
      }
      if (tryFetch(pending) && first.pendingKey != null) {
        waitForLateRow(first);
      }
    }
    bisection.limit(Math.min(maxKeys, requests.size()));
    bisection.succeeded();
  }

  /** Returns whether the table answered. */
  private boolean tryFetch(List<LookupRequest> pending) {
    try {
      fetch(pending);
      retrier.succeeded();
      return true;
    } catch (BadRecordException e) {
      retrier.succeeded();
      if (pending.size() == 1) {
        pending.get(0).reject(e);
      }
    } catch (OutageException e) {
      retrier.backOff(e);
    }
    // An outage halves the query too, because a shorter query may finish within the timeout.
    bisection.retryWith(pending.size() / 2);
    return false;
  }

  private void fetch(List<LookupRequest> pending) {
    List<Object[]> keys = new ArrayList<>(pending.size());
    long deadline = 0;
    for (LookupRequest request : pending) {
      keys.add(requireNonNull(request.pendingKey));
      deadline = Math.max(deadline, request.deadline);
    }
    // A cached miss is final only if it was loaded after the deadline for a late row.
    long now = lateRowMs == 0 ? Long.MAX_VALUE : clock.millis();
    List<List<@Nullable Object[]>> found = table.find(keys, now - deadline);
    LookupTable.Signature signature = table.signature();
    for (int i = 0; i < found.size(); i++) {
      LookupRequest request = pending.get(i);
      request.signature = signature;
      request.matches = found.get(i);
      if (!request.matches.isEmpty() || now >= request.deadline) {
        request.pendingKey = null;
      }
    }
    if (requests.size() > 1) {
      maxKeys = LookupTable.rowsThatFit(meanBytesPerKey(found));
    }
  }

  /** Estimated from an evenly spaced sample of the keys. */
  private static long meanBytesPerKey(List<List<@Nullable Object[]>> found) {
    long bytes = 0;
    int sampled = 0;
    for (int i = 0; i < found.size(); i += 1 + found.size() / SAMPLE_SIZE, sampled++) {
      for (@Nullable Object[] row : found.get(i)) {
        bytes += RecordSize.of(Arrays.asList(row));
      }
    }
    return bytes / sampled;
  }

  private void waitForLateRow(LookupRequest request) {
    long usual = Math.max(MIN_PAUSE_MS, Math.min(lateRowMs / 20, MAX_PAUSE_MS));
    clock.sleep(Duration.ofMillis(Math.max(0, Math.min(usual, request.deadline - clock.millis()))));
  }
}
