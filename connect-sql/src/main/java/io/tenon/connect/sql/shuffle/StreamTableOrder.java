package io.tenon.connect.sql.shuffle;

import io.tenon.connect.sql.execution.SourceMonitor;
import io.tenon.connect.sql.logical.JoinMethod;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.script.JoinSide;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a stream and a table are joined. The table is first read up to where it ended
 * at the script's first start. From then on entries are taken in order of time, and a table's
 * change before a stream's row of the same time. Each entry starts with its time.
 *
 * <p>An entry waits for a sender of the other side that has sent nothing as late as it, but only
 * while that sender has unread records. To know that, the brokers are asked where the sources end,
 * after the entry has arrived. The answer is compared with the offsets that the sender reports.
 *
 * <p>For a join as of a time, the table keeps its history, so its changes never wait. A stream's
 * row waits until the table has no unread records, and its watermark has passed the row or it is
 * idle.
 */
final class StreamTableOrder implements InputOrder {
  private final SourceMonitor sources;
  private final Set<String> topics;
  private final boolean isAsOf;
  private boolean isLoaded;
  private @Nullable CompletableFuture<Map<TopicPartition, Long>> ends;

  /** For each queue, the number of the first block that arrived after those ends were asked for. */
  private final IdentityHashMap<SenderQueue, Long> covered = new IdentityHashMap<>();

  StreamTableOrder(JoinNode join, SourceMonitor sources) {
    this.sources = sources;
    topics =
        LogicalPlan.sourcesOf(join).stream()
            .map(scan -> scan.relation().topic().name())
            .collect(Collectors.toSet());
    isAsOf = join.method() instanceof JoinMethod.AsOf;
  }

  @Override
  public @Nullable Turn next(List<SenderQueue> queues) {
    isLoaded =
        isLoaded
            || queues.stream()
                .allMatch(
                    queue -> !isTable(queue) || queue.progress.hasReached(sources.firstEnds()));
    SenderQueue first = null;
    for (SenderQueue queue : queues) {
      if (queue.isEmpty()) {
        continue;
      }
      if (isTable(queue) && (isAsOf || !isLoaded)) {
        return Turn.of(queue);
      } else if (first == null
          || timeOf(queue) < timeOf(first)
          || (timeOf(queue) == timeOf(first) && isTable(queue))) {
        first = queue;
      }
    }
    return first == null || !isLoaded ? null : turnOf(first, queues);
  }

  @Override
  public boolean isWaiting() {
    return ends != null && !ends.isDone();
  }

  private @Nullable Turn turnOf(SenderQueue first, List<SenderQueue> queues) {
    long limit = limitOf(first, queues, knownEnds(first));
    if (limit < timeOf(first) && knownEnds(first) == null && !isWaiting()) {
      queues.forEach(queue -> covered.put(queue, queue.tail()));
      ends = sources.requestEnds(topics);
      limit = limitOf(first, queues, knownEnds(first));
    }
    return limit < timeOf(first) ? null : new Turn(first, limit);
  }

  /** Returns the latest time up to which the other side lets this queue's entries go. */
  private long limitOf(
      SenderQueue first, List<SenderQueue> queues, @Nullable Map<TopicPartition, Long> known) {
    long limit = Long.MAX_VALUE;
    for (SenderQueue other : queues) {
      if (other.side != first.side) {
        limit = Math.min(limit, limitFrom(other, known));
      }
    }
    return limit;
  }

  private long limitFrom(SenderQueue other, @Nullable Map<TopicPartition, Long> known) {
    long reached = other.isEmpty() ? other.progress.watermark() : timeOf(other);
    long byTime = isTable(other) ? reached - 1 : reached;
    boolean isRead = other.isEmpty() && known != null && other.progress.hasReached(known);
    if (isAsOf) {
      return !isRead ? -1 : other.progress.isIdle() ? Long.MAX_VALUE : byTime;
    }
    return isRead ? Long.MAX_VALUE : byTime;
  }

  /**
   * Returns where the sources ended at some moment after the queue's first block arrived, or null.
   */
  private @Nullable Map<TopicPartition, Long> knownEnds(SenderQueue queue) {
    return ends != null
            && ends.isDone()
            && !ends.isCompletedExceptionally()
            && queue.head() < covered.getOrDefault(queue, 0L)
        ? ends.join()
        : null;
  }

  private static boolean isTable(SenderQueue queue) {
    return queue.side == JoinSide.RIGHT;
  }

  private static long timeOf(SenderQueue queue) {
    return queue.entry().readLong();
  }
}
