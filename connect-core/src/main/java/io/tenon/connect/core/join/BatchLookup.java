package io.tenon.connect.core.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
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
 * Finds the rows of one batch, from its front. The first question is the whole batch. When the
 * table refuses one, the next is half as long, until the key at fault stands alone.
 */
final class BatchLookup {
  private static final long MIN_PAUSE_MS = 10;
  private static final long MAX_PAUSE_MS = 500;
  private static final int SAMPLE_SIZE = 32;

  private final List<LookupRequest> requests;
  private final LookupTable table;
  private final long lateRowMs;
  private final Clock clock;
  private final Retrier retry;
  private int maxKeys;
  private int length;

  /** The first question has no more than {@code longest} keys. */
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
    retry = new Retrier(options.retry(), clock);
    length = Math.min(maxKeys, requests.size());
  }

  /** How many keys one question may have, by the size of the last answer. */
  int maxKeys() {
    return maxKeys;
  }

  /** Returns once the probe at {@code front} is settled. Many after it may be settled with it. */
  void resolve(int front) {
    LookupRequest first = requests.get(front);
    while (first.pendingKey != null) {
      List<LookupRequest> pending = new ArrayList<>();
      for (int i = front; i < Math.min(front + length, requests.size()); i++) {
        if (requests.get(i).pendingKey != null) {
          pending.add(requests.get(i));
        }
      }
      if (tryFetch(pending) && first.pendingKey != null) {
        waitForLateRow(first);
      }
    }
    length = Math.min(Math.min(2 * length, maxKeys), requests.size());
  }

  /** Returns whether the table answered. */
  private boolean tryFetch(List<LookupRequest> pending) {
    try {
      fetch(pending);
      retry.succeeded();
      return true;
    } catch (BadRecordException e) {
      retry.succeeded();
      if (pending.size() == 1) {
        pending.get(0).reject(e);
      }
    } catch (OutageException e) {
      retry.backOff(e);
    }
    // After an outage too: a shorter query may meet the deadline that this one missed.
    length = Math.max(1, length / 2);
    return false;
  }

  private void fetch(List<LookupRequest> pending) {
    List<Object[]> keys = new ArrayList<>(pending.size());
    long deadline = 0;
    for (LookupRequest request : pending) {
      keys.add(requireNonNull(request.pendingKey));
      deadline = Math.max(deadline, request.deadline);
    }
    // A remembered miss counts only if it was seen after the time for a late row was up.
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

  /** The mean of a sample. */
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
