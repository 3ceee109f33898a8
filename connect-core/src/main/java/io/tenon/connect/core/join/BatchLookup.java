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
  private static final long SHORTEST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 500;
  private static final int SAMPLE = 32;

  private final List<LookupRequest> probes;
  private final LookupTable table;
  private final long lateRowMs;
  private final Retrier retry;
  private int longest;
  private int length;

  /** The first question has no more than {@code longest} keys. */
  BatchLookup(List<LookupRequest> probes, LookupTable table, JoinOptions options, int longest) {
    this.longest = longest;
    this.probes = probes;
    this.table = table;
    lateRowMs = options.lateRowMs();
    retry = new Retrier(options.retry(), Clock.SYSTEM);
    length = Math.min(longest, probes.size());
  }

  /** How many keys one question may have, by the size of the last answer. */
  int longest() {
    return longest;
  }

  /** Returns once the probe at {@code front} is settled. Many after it may be settled with it. */
  void settle(int front) {
    LookupRequest first = probes.get(front);
    while (first.key != null) {
      List<LookupRequest> open = new ArrayList<>();
      for (int i = front; i < Math.min(front + length, probes.size()); i++) {
        if (probes.get(i).key != null) {
          open.add(probes.get(i));
        }
      }
      if (ask(open) && first.key != null) {
        pauseFor(first);
      }
    }
    length = Math.min(Math.min(2 * length, longest), probes.size());
  }

  /** Returns whether the table answered. */
  private boolean ask(List<LookupRequest> open) {
    try {
      record(open);
      retry.succeeded();
      return true;
    } catch (BadRecordException e) {
      retry.succeeded();
      if (open.size() == 1) {
        open.get(0).reject(e);
      }
    } catch (OutageException e) {
      retry.backOff(e);
    }
    // After an outage too: a shorter query may meet the deadline that this one missed.
    length = Math.max(1, length / 2);
    return false;
  }

  private void record(List<LookupRequest> open) {
    List<Object[]> keys = new ArrayList<>(open.size());
    long deadline = 0;
    for (LookupRequest probe : open) {
      keys.add(requireNonNull(probe.key));
      deadline = Math.max(deadline, probe.deadline);
    }
    // A remembered miss counts only if it was seen after the time for a late row was up.
    long now = lateRowMs == 0 ? Long.MAX_VALUE : System.currentTimeMillis();
    List<List<@Nullable Object[]>> found = table.find(keys, now - deadline);
    LookupTable.Signature signature = table.signature();
    for (int i = 0; i < found.size(); i++) {
      LookupRequest probe = open.get(i);
      probe.signature = signature;
      probe.matches = found.get(i);
      if (!probe.matches.isEmpty() || now >= probe.deadline) {
        probe.key = null;
      }
    }
    if (probes.size() > 1) {
      longest = LookupTable.rowsThatFit(bytesEach(found));
    }
  }

  /** The mean of a sample. */
  private static long bytesEach(List<List<@Nullable Object[]>> found) {
    long bytes = 0;
    int sampled = 0;
    for (int i = 0; i < found.size(); i += 1 + found.size() / SAMPLE, sampled++) {
      for (@Nullable Object[] row : found.get(i)) {
        bytes += RecordSize.of(Arrays.asList(row));
      }
    }
    return bytes / sampled;
  }

  private void pauseFor(LookupRequest late) {
    long usual = Math.max(SHORTEST_PAUSE_MS, Math.min(lateRowMs / 20, LONGEST_PAUSE_MS));
    Clock.SYSTEM.sleep(
        Duration.ofMillis(
            Math.max(0, Math.min(usual, late.deadline - System.currentTimeMillis()))));
  }
}
